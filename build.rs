fn main() {
    // The embedding macros do not tell cargo about a file that is new.
    println!("cargo::rerun-if-changed=migrations");
}
