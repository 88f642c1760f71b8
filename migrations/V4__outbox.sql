create schema outbox;
