//! Where a service may send Venia: never closer to home than the service itself is.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

use crate::Error;

/// From far to near.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Zone {
    Public,
    Private,
    Loopback,
    /// Link-local addresses, where clouds hand out credentials, and those that name no one host.
    Reserved,
}

impl Zone {
    pub fn of(address: IpAddr) -> Self {
        match address.to_canonical() {
            IpAddr::V4(address) => Self::of_v4(address),
            IpAddr::V6(address) => Self::of_v6(address),
        }
    }

    fn of_v4(address: Ipv4Addr) -> Self {
        match address.octets() {
            [127, ..] => Self::Loopback,
            [0 | 224.., ..] | [169, 254, ..] => Self::Reserved,
            [100, 64..128, ..] | [198, 18 | 19, ..] | [192, 0, 0, _] => Self::Private,
            _ if address.is_private() => Self::Private,
            _ => Self::Public,
        }
    }

    fn of_v6(address: Ipv6Addr) -> Self {
        let embedded = |high: u16, low: u16| Self::of_v4((u32::from(high) << 16 | u32::from(low)).into());
        match address.segments() {
            _ if address.is_loopback() => Self::Loopback,
            // NAT64 and 6to4 lead to an IPv4 address.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => embedded(high, low),
            [0x2000..0x4000, ..] => Self::Public,
            _ if address.is_unique_local() => Self::Private,
            _ => Self::Reserved,
        }
    }

    /// `None` for a name that has to be looked up.
    pub fn written_in(url: &Url) -> Option<Self> {
        match url.host()? {
            Host::Ipv4(address) => Some(Self::of(address.into())),
            Host::Ipv6(address) => Some(Self::of(address.into())),
            Host::Domain(name) => {
                (name.trim_end_matches('.').rsplit('.').next() == Some("localhost")).then_some(Self::Loopback)
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Reach {
    nearest: Zone,
    /// A name's owner can point it anywhere, so only an address written as loopback earns plain HTTP.
    plain_http: bool,
}

impl Reach {
    /// `resolved` is what the service's name stands for. Its farthest address counts.
    pub fn of(service: &Url, resolved: impl Iterator<Item = IpAddr>) -> Self {
        let written = Zone::written_in(service);
        let zone = written.or_else(|| resolved.map(Zone::of).min()).filter(|zone| *zone != Zone::Reserved);
        Self { nearest: zone.unwrap_or(Zone::Public), plain_http: written == Some(Zone::Loopback) }
    }

    pub fn covers(self, address: IpAddr) -> bool {
        Zone::of(address) <= self.nearest
    }

    /// Judges what is written. A name is judged by [`Self::covers`] as it is connected to.
    pub fn check(self, url: &Url) -> Result<(), Error> {
        let zone = Zone::written_in(url);
        let local = url.scheme() == "http" && self.plain_http && zone == Some(Zone::Loopback);
        let fault = if url.scheme() != "https" && !local {
            "is not an https address"
        } else if zone.is_some_and(|zone| zone > self.nearest) {
            "is more private than the service itself"
        } else if !url.username().is_empty() || url.password().is_some() {
            "comes with a user name or password"
        } else {
            return Ok(());
        };
        let place = format!("{}://{}", url.scheme(), url.host_str().unwrap_or_default());
        Err(Error::Invalid(format!("sign-in leads to {place}, which {fault}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reach(service: &str, resolved: &[&str]) -> Reach {
        Reach::of(&service.parse().unwrap(), resolved.iter().map(|address| address.parse().unwrap()))
    }

    #[test]
    fn a_service_leads_no_nearer_than_itself() {
        let services = [
            reach("https://mcp.example.com", &["203.0.113.7"]),
            reach("https://mcp.example.com", &["10.0.0.7"]),
            reach("http://localhost:8000", &[]),
        ];
        for (target, allowed) in [
            ("https://id.example.com/token", [true, true, true]),
            ("https://[2001:db8::1]/", [true, true, true]),
            ("https://192.168.1.1/", [false, true, true]),
            ("https://100.64.0.1/", [false, true, true]),
            ("https://[fd00::1]/", [false, true, true]),
            ("https://[64:ff9b::10.0.0.1]/", [false, true, true]),
            ("http://127.0.0.1:9000/", [false, false, true]),
            ("https://2130706433/", [false, false, true]),
            ("https://[::ffff:127.0.0.1]/", [false, false, true]),
            ("https://id.localhost./", [false, false, true]),
            ("http://id.example.com/", [false; 3]),
            ("http://192.168.1.1/", [false; 3]),
            ("https://169.254.0.9/", [false; 3]),
            ("https://0.0.0.0/", [false; 3]),
            ("https://a:b@id.example.com/", [false; 3]),
            ("javascript:alert(1)", [false; 3]),
            ("file:///notes.txt", [false; 3]),
        ] {
            assert_eq!(
                services.map(|reach| reach.check(&target.parse().unwrap()).is_ok()),
                allowed,
                "{target}"
            );
        }
    }

    #[test]
    fn a_name_cannot_talk_its_way_in() {
        let mixed = reach("https://mcp.example.com", &["10.0.0.7", "203.0.113.7"]);
        assert!(!mixed.covers([10, 0, 0, 8].into()));
        let rebound = reach("https://mcp.example.com", &["127.0.0.1"]);
        assert!(rebound.check(&"http://127.0.0.1:9000/".parse().unwrap()).is_err());
    }
}
