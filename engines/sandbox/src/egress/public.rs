//! Tells the public internet from everything else.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::pattern::is_below;

/// The special-purpose blocks of RFC 6890, with multicast.
const SPECIAL_V4: &[([u8; 4], u32)] = &[
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    // Azure's host agent, which has a public number.
    ([168, 63, 129, 16], 32),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([224, 0, 0, 0], 3),
];

const INTERNAL_DOMAINS: &[&str] = &[
    "arpa",
    "corp",
    "home",
    "internal",
    "intranet",
    "invalid",
    "lan",
    "local",
    "localdomain",
    "localhost",
    "onion",
    "private",
    "svc",
    "test",
];

pub(super) fn is_public_name(name: &str) -> bool {
    name.contains('.') && !INTERNAL_DOMAINS.iter().any(|domain| is_below(name, domain))
}

pub(super) fn is_public_address(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    !SPECIAL_V4
        .iter()
        .any(|(block, bits)| (address.to_bits() ^ u32::from_be_bytes(*block)) >> (32 - bits) == 0)
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // Teredo, 6to4 and ISATAP carry an IPv4 address inside.
        [0x2001, ..0x200, ..] | [0x2002, ..] | [_, _, _, _, 0 | 0x200, 0x5efe, _, _] => false,
        // For documentation.
        [0x2001, 0xdb8, ..] | [0x3fff, ..0x1000, ..] => false,
        // Only this block is given out, which leaves out the mapped and NAT64 forms too.
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}
