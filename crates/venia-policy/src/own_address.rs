//! Noticing a call that points back at Venia, where an agent might try to answer its own cards.

use std::net::IpAddr;

use serde_json::Value;
use url::{Host, Url};

use crate::address::{authorities, host_of, is_host_character, is_skipped};
use crate::arguments::{Leaf, any_leaf, any_string};
use crate::vocabulary::{ADDRESSES, COMMANDS, PORTS};
use crate::words::items;

/// Whether the arguments point at `port` on any spelling of loopback, or on one of `hosts`.
pub fn names_address(arguments: &Value, port: u16, hosts: &[String]) -> bool {
    let own = OwnAddress { port, hosts };
    any_string(arguments, |_| (), |(), text| own.is_in(text))
        || (own.port_is_given(arguments) && own.host_is_given(arguments))
}

struct OwnAddress<'a> {
    port: u16,
    hosts: &'a [String],
}

impl OwnAddress<'_> {
    fn is_in(&self, text: &str) -> bool {
        let is_split_url = || text.contains(is_skipped) && self.is_url(text);
        text.contains(':')
            && (self.is_spelled_out_in(text)
                || is_split_url()
                || (matches!(self.port, 80 | 443) && items(text).any(|item| self.is_url(item))))
    }

    /// Finds `host:port`, and parses nothing until it has found the port.
    fn is_spelled_out_in(&self, text: &str) -> bool {
        text.match_indices(':').any(|(at, _)| {
            let digits = text[at + 1..].split(|next: char| !next.is_ascii_digit()).next();
            digits.is_some_and(|digits| self.is_port(digits)) && self.is_host(trailing_host(&text[..at]))
        })
    }

    /// Finds the addresses in which the port is implied by the scheme, or broken up by tabs.
    fn is_url(&self, text: &str) -> bool {
        Url::parse(text).is_ok_and(|url| {
            url.port_or_known_default() == Some(self.port)
                && url.host_str().is_some_and(|host| self.is_host(host))
        })
    }

    /// The port stands alone, as in `"port": 7070` or `nc localhost 7070`.
    fn port_is_given(&self, arguments: &Value) -> bool {
        let may_hold_port = |name: &str| PORTS.occur_in(name) || COMMANDS.occur_in(name);
        any_leaf(arguments, may_hold_port, |may_hold_port, leaf| match leaf {
            Leaf::Text(text) => may_hold_port && authorities(text).any(|word| self.is_port(word)),
            Leaf::Other(value) => may_hold_port && value.as_f64() == Some(self.port.into()),
        })
    }

    fn host_is_given(&self, arguments: &Value) -> bool {
        let may_hold_host = |name: &str| ADDRESSES.occur_in(name) || COMMANDS.occur_in(name);
        any_string(arguments, may_hold_host, |may_hold_host, text| {
            if may_hold_host {
                authorities(text).any(|word| self.is_host(word))
            } else {
                // Anywhere else, `0` is a number and not an address.
                text.parse::<u16>().is_err() && self.is_host(text)
            }
        })
    }

    fn is_port(&self, digits: &str) -> bool {
        digits.parse() == Ok(self.port)
    }

    fn is_host(&self, text: &str) -> bool {
        host_of(text).is_some_and(|host| {
            is_this_machine(&host) || self.hosts.iter().any(|own| host_of(own).as_ref() == Some(&host))
        })
    }
}

/// The host that `text` ends with.
fn trailing_host(text: &str) -> &str {
    let start = match text.strip_suffix(']') {
        Some(inside) => {
            let before =
                inside.trim_end_matches(|mark: char| mark.is_ascii_hexdigit() || matches!(mark, ':' | '.'));
            before.strip_suffix('[').unwrap_or(text)
        }
        None => text.trim_end_matches(is_host_character),
    };
    &text[start.len()..]
}

fn is_this_machine(host: &Host) -> bool {
    let address = match host {
        Host::Domain(name) => return name == "localhost" || name.ends_with(".localhost"),
        Host::Ipv4(address) => IpAddr::V4(*address),
        Host::Ipv6(address) => address.to_canonical(),
    };
    address.is_loopback() || address.is_unspecified()
}
