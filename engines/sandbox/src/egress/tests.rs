//! The rule as a pure function. Nothing here opens a socket or looks up a name.

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

const PUBLIC: IpAddr = IpAddr::V4(Ipv4Addr::new(93, 184, 215, 14));

fn target(authority: &str) -> Target {
    Target::of_url(&format!("http://{authority}/").parse().unwrap()).unwrap()
}

fn permitted<'a>(egress: &Egress, authorities: &'a str, address: IpAddr) -> Vec<&'a str> {
    authorities
        .split_whitespace()
        .filter(|authority| egress.permits(&target(authority), &[address]))
        .collect()
}

#[test]
fn only_public_hosts_pass_however_they_are_spelled() {
    let refused = "127.0.0.1 127.1 0x7f.1 2130706433 017700000001 0.0.0.0 10.0.0.1 172.31.255.255 192.168.0.1 \
        169.254.0.1 100.64.0.0 100.127.255.255 198.19.0.1 224.0.0.1 240.0.0.1 255.255.255.255 \
        [::] [::1] [fe80::1] [fd00::1] [ff02::1] [2001:db8::1] [2001::1] \
        localhost LOCALHOST. a.localhost wiki wiki. printer.local db.internal. nas.home.arpa";
    assert_eq!(permitted(&Egress::public(&[]), refused, PUBLIC), [""; 0]);
    let public =
        "example.com Example.COM.:8443 local.example.com 172.32.0.0 100.128.0.0 223.1.1.1 [2606:4700::1]";
    assert_eq!(permitted(&Egress::public(&[]), public, PUBLIC).join(" "), public);
    assert_eq!(permitted(&Egress::default(), public, PUBLIC), [""; 0]);
}

#[test]
fn an_allowed_host_may_be_private_and_allows_no_other() {
    let patterns =
        ["wiki", "mirror.example.com:8080", "*.corp.example", "10.0.0.5"].map(|text| text.parse().unwrap());
    let allowed = "wiki:81 WIKI. mirror.example.com:8080 a.b.corp.example 10.0.0.5:22";
    let others = "a.wiki mirror.example.com corp.example notcorp.example a.corp.example.com 10.0.0.6";
    for egress in [Egress::public(&patterns), Egress::only(&patterns)] {
        assert_eq!(
            permitted(&egress, &format!("{allowed} {others}"), [10, 0, 0, 5].into()).join(" "),
            allowed
        );
    }
}

#[test]
fn a_pattern_is_shown_in_normal_form_or_refused() {
    let shown = [" Example.com. ", "*.example.com:81", "::1", "[::1]:81"]
        .map(|text| text.parse::<HostPattern>().unwrap().to_string());
    assert_eq!(shown, ["example.com", "*.example.com:81", "[::1]", "[::1]:81"]);
    assert_eq!(HostPattern::of_url("https://u:p@example.com/a"), "example.com:443".parse());
    for text in [
        "",
        "*",
        "*.",
        "a.*.com",
        "*.10.0.0.1",
        "https://a.com",
        "a.com/b",
        "a.com:0",
        "a.com:",
        "a b",
        "a..b",
    ] {
        assert!(text.parse::<HostPattern>().is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

    #[test]
    fn one_inner_address_in_any_form_refuses_a_name(
        first in prop::sample::select(vec![10, 127, 169, 172, 192, 224, 239]),
        rest: [u8; 3],
        place in 0..3_usize,
    ) {
        let v4 = Ipv4Addr::new(first, rest[0], rest[1], rest[2]);
        let inner = v4.is_private() || v4.is_loopback() || v4.is_link_local() || v4.is_multicast();
        let bits = u128::from(v4.to_bits());
        let wrapped = [bits, 0xffff << 32 | bits, 0x64_ff9b << 96 | bits, 0x2002 << 112 | bits << 80];
        let forms = wrapped.map(|bits| IpAddr::V6(bits.into())).into_iter().chain(inner.then_some(v4.into()));
        let (egress, name) = (Egress::public(&[]), target("example.com"));
        for form in forms {
            let mut addresses = vec![PUBLIC; 2];
            prop_assert!(egress.permits(&name, &addresses));
            addresses.insert(place, form);
            prop_assert!(!egress.permits(&name, &addresses), "{form}");
        }
    }
}
