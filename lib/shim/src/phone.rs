//! libphonenumber's numbering plans, from the phonenumber crate. Its parser is left out: it knows
//! no lengths, and drops digits that belong to the number.
//! `halftree/io/items/phone.cpp` declares these functions, and reads numbers with them.

use std::{collections::BTreeMap, sync::LazyLock, sync::OnceLock};

use phonenumber::metadata::{Descriptor, Metadata, DATABASE};
use regex::bytes::{Regex, RegexBuilder};

use crate::span;

/// Matches at the start, and is compiled at its first use.
struct Pattern(Option<String>, OnceLock<Option<Regex>>);

impl Pattern {
    fn new(source: Option<&str>) -> Self {
        Self(source.map(|it| format!("^(?x:{it})")), OnceLock::new())
    }

    fn regex(&self) -> Option<&Regex> {
        let compile = |it| RegexBuilder::new(it).unicode(false).build().ok();
        self.1.get_or_init(|| compile(self.0.as_ref()?)).as_ref()
    }
}

/// C++ sees the fields before `exit`. Lengths and `assigned` are those of the whole country code.
#[repr(C)]
struct Plan {
    lengths: u32,
    local_lengths: u32,
    code: u16,
    has_trunk_zero: bool,
    exit: Pattern,
    trunk: Pattern,
    trunk_rule: Option<&'static str>,
    assigned: Pattern,
}

/// Fixed lines, mobiles and so on.
fn kinds(region: &Metadata) -> impl Iterator<Item = &Descriptor> {
    let all = region.descriptors();
    let common = [all.fixed_line(), all.mobile(), all.voip(), all.pager()];
    let priced = [all.toll_free(), all.premium_rate(), all.shared_cost()];
    let other = [all.personal_number(), all.uan(), all.voicemail()];
    common.into_iter().chain(priced).chain(other).flatten()
}

fn plan(region: &'static Metadata, sharers: &[&Metadata]) -> Plan {
    let all = || sharers.iter().flat_map(|it| kinds(it));
    let mask = |of: fn(&Descriptor) -> &[u16]| all().flat_map(of).fold(0, |set, n| set | 1 << n);
    let assigned: Vec<_> = all().map(|it| it.national_number().as_str()).collect();
    let trunk = region.national_prefix_for_parsing().map(|it| it.as_str());
    Plan {
        lengths: mask(Descriptor::possible_length),
        local_lengths: mask(Descriptor::possible_local_length),
        code: region.country_code(),
        has_trunk_zero: region.national_prefix() == Some("0"),
        exit: Pattern::new(region.international_prefix().map(|it| it.as_str())),
        trunk: Pattern::new(trunk.or(region.national_prefix())),
        trunk_rule: region.national_prefix_transform_rule(),
        assigned: Pattern::new(Some(&format!("(?:{})$", assigned.join("|")))),
    }
}

/// By region, as "GB", and by country code, as "44", which gives the plan of its main region.
static PLANS: LazyLock<BTreeMap<Vec<u8>, Plan>> = LazyLock::new(|| {
    let mut plans = BTreeMap::new();
    for sharers in (1..1000u16).filter_map(|code| DATABASE.by_code(&code)) {
        let main = plan(sharers[0], &sharers);
        plans.insert(main.code.to_string().into(), main);
        for region in sharers.iter().filter(|it| it.id() != "001") {
            plans.insert(region.id().into(), plan(region, &sharers));
        }
    }
    plans
});

#[no_mangle]
unsafe extern "C" fn halftree_phone_plan(name: *const u8, size: usize) -> Option<&'static Plan> {
    PLANS.get(span(name, size))
}

/// The length of the prefix for calls abroad that `digits` start with, or 0.
#[no_mangle]
unsafe extern "C" fn halftree_phone_exit(plan: &Plan, digits: *const u8, size: usize) -> usize {
    let found = plan.exit.regex().and_then(|it| it.find(span(digits, size)));
    found.map_or(0, |it| it.end())
}

/// Writes `digits` without their trunk or carrier prefix, and returns how many are left. Returns 0
/// if they have none, or do not fit.
#[no_mangle]
unsafe extern "C" fn halftree_phone_strip(
    plan: &Plan,
    digits: *const u8,
    size: usize,
    output: &mut [u8; 32],
) -> usize {
    let digits = span(digits, size);
    let Some(prefix) = plan.trunk.regex().and_then(|it| it.captures(digits)) else {
        return 0;
    };
    let mut number = Vec::new();
    // The rule puts back what the last group took, as with the 15 in Argentina's mobile numbers.
    if let (Some(rule), Some(_)) = (plan.trunk_rule, prefix.get(prefix.len() - 1)) {
        prefix.expand(rule.as_bytes(), &mut number);
    }
    number.extend(&digits[prefix[0].len()..]);
    output.get_mut(..number.len()).map_or(0, |it| {
        it.copy_from_slice(&number);
        number.len()
    })
}

#[no_mangle]
unsafe extern "C" fn halftree_phone_assigned(plan: &Plan, digits: *const u8, size: usize) -> bool {
    let regex = plan.assigned.regex();
    regex.is_some_and(|it| it.is_match(span(digits, size)))
}
