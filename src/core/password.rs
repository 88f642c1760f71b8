//! Password hashing: the one rule that cannot live in SQL, which never sees a password.

use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use argon2::{Argon2, Params};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::db::Error;

pub const LEAST_CHARACTERS: usize = 8;
pub const MOST_CHARACTERS: usize = 128;
/// The leanest in memory of OWASP's equally strong Argon2id settings.
const MEMORY_KIB: u32 = 7 * 1024;
const PASSES: u32 = 5;
const QUEUE_TIME_LIMIT: std::time::Duration = std::time::Duration::from_secs(10);

/// Bounds the memory and the cores that sign-ins can take from the desk.
static HASHERS: Semaphore = Semaphore::const_new(2);

/// The right to hash. Hold it from reading a name's failures to recording one, so that guesses sent in parallel
/// cannot all pass the pause together.
pub struct Hasher {
    _turn: SemaphorePermit<'static>,
}

impl Hasher {
    pub async fn wait_for_turn() -> Result<Self, Error> {
        let turn = tokio::time::timeout(QUEUE_TIME_LIMIT, HASHERS.acquire()).await;
        Ok(Self { _turn: turn.map_err(|_| Error::named("UNAVAILABLE", []))?.map_err(Error::internal)? })
    }

    /// With no hash it works just as long, so that the time taken does not tell which names exist.
    pub async fn matches(&self, password: String, hash: Option<String>) -> Result<bool, Error> {
        off_the_async_threads(move |argon2| match hash {
            Some(hash) => Ok(argon2.verify_password(password.as_bytes(), &PasswordHash::new(&hash)?).is_ok()),
            None => Ok(argon2.hash_password(password.as_bytes()).map(|_| false)?),
        })
        .await
    }
}

pub async fn hash(field: &str, password: String) -> Result<String, Error> {
    match password.chars().count() {
        ..LEAST_CHARACTERS => return Err(Error::named("FIELD_TOO_SHORT", [&field, &LEAST_CHARACTERS])),
        LEAST_CHARACTERS..=MOST_CHARACTERS => {}
        _ => return Err(Error::named("FIELD_TOO_LONG", [&field, &MOST_CHARACTERS])),
    }
    if password.chars().filter(|character| !character.is_whitespace()).count() < LEAST_CHARACTERS {
        return Err(Error::named("PASSWORD_BLANK", [&field, &LEAST_CHARACTERS]));
    }
    let _hasher = Hasher::wait_for_turn().await?;
    off_the_async_threads(move |argon2| Ok(argon2.hash_password(password.as_bytes())?.to_string())).await
}

async fn off_the_async_threads<T: Send + 'static>(
    work: impl FnOnce(Argon2) -> anyhow::Result<T> + Send + 'static,
) -> Result<T, Error> {
    let done = tokio::task::spawn_blocking(move || work(Params::new(MEMORY_KIB, PASSES, 1, None)?.into()));
    done.await.map_err(Error::internal)?.map_err(Error::Internal)
}
