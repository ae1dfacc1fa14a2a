//! Password hashing with Argon2id.

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use tokio::sync::Semaphore;

use super::MIN_PASSWORD_CHARS;
use crate::{AppError, Result, blocking};

const MAX_PASSWORD_CHARS: usize = 1024;

/// Each hash takes 19 MB, so a flood of sign-ins waits instead of filling memory.
static HASHING: Semaphore = Semaphore::const_new(2);

pub async fn hash(password: String) -> Result<String> {
    if !(MIN_PASSWORD_CHARS..=MAX_PASSWORD_CHARS).contains(&password.chars().count()) {
        return Err(AppError::invalid(format!(
            "Use a password of {MIN_PASSWORD_CHARS} to {MAX_PASSWORD_CHARS} characters."
        )));
    }
    limited(move || {
        Ok(Argon2::default().hash_password(password.as_bytes()).map_err(AppError::internal)?.to_string())
    })
    .await
}

/// With no hash, does the same work and says no, so that timing does not show which names exist.
pub async fn matches(password: String, hash: Option<String>) -> Result<bool> {
    limited(move || {
        let (argon2, password) = (Argon2::default(), password.as_bytes());
        Ok(match hash {
            Some(hash) => argon2
                .verify_password(password, &PasswordHash::new(&hash).map_err(AppError::internal)?)
                .is_ok(),
            None => std::hint::black_box(argon2.hash_password(password)).is_ok_and(|_| false),
        })
    })
    .await
}

async fn limited<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let permit = HASHING.acquire().await.map_err(AppError::internal)?;
    // The permit moves in with the work, which goes on even if the caller hangs up.
    blocking(move || {
        let _permit = permit;
        work()
    })
    .await
}
