//! Limits on guessing passwords.

use std::{net::IpAddr, num::NonZeroU32};

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock};

use crate::{ErrorCode, Result, Sha256};

const BURST_PER_NAME: NonZeroU32 = NonZeroU32::new(10).unwrap();
const PER_MINUTE_PER_NAME: NonZeroU32 = NonZeroU32::new(3).unwrap();
const PER_MINUTE_PER_ADDRESS: NonZeroU32 = NonZeroU32::new(60).unwrap();

/// A name is limited for each address apart, so that a stranger's guesses do not lock its owner out.
pub struct Throttle {
    by_address: DefaultKeyedRateLimiter<IpAddr>,
    by_name: DefaultKeyedRateLimiter<(IpAddr, Sha256)>,
}

impl Default for Throttle {
    fn default() -> Self {
        Self {
            by_address: RateLimiter::keyed(Quota::per_minute(PER_MINUTE_PER_ADDRESS)),
            by_name: RateLimiter::keyed(Quota::per_minute(PER_MINUTE_PER_NAME).allow_burst(BURST_PER_NAME)),
        }
    }
}

impl Throttle {
    pub fn attempt(&self, address: IpAddr, login: &str) -> Result<()> {
        self.by_address.retain_recent();
        self.by_name.retain_recent();
        let wait = match self.by_address.check_key(&address) {
            Err(refusal) => refusal.wait_time_from(self.by_address.clock().now()),
            Ok(()) => match self.by_name.check_key(&(address, Sha256::of(login))) {
                Err(refusal) => refusal.wait_time_from(self.by_name.clock().now()),
                Ok(()) => return Ok(()),
            },
        };
        let seconds = wait.as_secs() + 2;
        Err(ErrorCode::RateLimited
            .because(format!("Too many sign-in attempts. Try again in {seconds} seconds.")))
    }
}
