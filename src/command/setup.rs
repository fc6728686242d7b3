//! Settings as `init` and `configure` take them: only what is to differ.

use serde::{Deserialize, Serialize};

use crate::{Breaker, Clock, Durability, Limits, Order, Policy, Preset, Settings};

/// A preset, and what to change in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    pub preset: Option<Preset>,
    pub limits: Option<LimitChanges>,
    pub clock: Option<Clock>,
    pub durability: Option<Durability>,
    pub order: Option<Order>,
    pub lease: Option<u64>,
    pub replay_window: Option<u64>,
    pub policy: Option<Policy>,
    pub breaker: Option<Breaker>,
    pub seed: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields, expecting = "an object of limits")]
pub struct LimitChanges {
    pub global_slots: Option<u64>,
    pub global_bytes: Option<u64>,
    pub tenant_slots: Option<u64>,
    pub tenant_bytes: Option<u64>,
    pub max_payload: Option<u64>,
}

/// What to change in a queue's settings. The rest stays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields)]
pub struct Changes {
    pub limits: Option<LimitChanges>,
    pub lease: Option<u64>,
    pub replay_window: Option<u64>,
    pub policy: Option<Policy>,
    pub breaker: Option<BreakerChanges>,
    /// A default to do without.
    pub unset: Option<Bound>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields, expecting = "an object of breaker settings")]
pub struct BreakerChanges {
    pub threshold: Option<u64>,
    pub cooldown: Option<u64>,
}

/// A field of the policy that no value switches off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum Bound {
    Deadline,
    Timeout,
    MaxAttempts,
    MaxCalls,
}

impl Setup {
    pub fn settings(&self) -> Settings {
        let preset = self.preset.unwrap_or_default().settings();
        let mut settings = Settings {
            clock: self.clock.unwrap_or(preset.clock),
            durability: self.durability.unwrap_or(preset.durability),
            order: self.order.unwrap_or(preset.order),
            breaker: self.breaker.unwrap_or(preset.breaker),
            seed: self.seed.or(preset.seed),
            ..preset
        };
        let &Self { limits, lease, replay_window, policy, .. } = self;
        Changes { limits, lease, replay_window, policy, ..Changes::default() }.apply(&mut settings);
        settings
    }
}

impl Changes {
    pub fn apply(&self, settings: &mut Settings) {
        let (changed, old) = (self.limits.unwrap_or_default(), settings.limits);
        settings.limits = Limits {
            global_slots: changed.global_slots.unwrap_or(old.global_slots),
            global_bytes: changed.global_bytes.unwrap_or(old.global_bytes),
            tenant_slots: changed.tenant_slots.unwrap_or(old.tenant_slots),
            tenant_bytes: changed.tenant_bytes.unwrap_or(old.tenant_bytes),
            max_payload: changed.max_payload.unwrap_or(old.max_payload),
        };
        settings.lease = self.lease.unwrap_or(settings.lease);
        settings.replay_window = self.replay_window.unwrap_or(settings.replay_window);
        let (changed, old) = (self.breaker.unwrap_or_default(), settings.breaker);
        settings.breaker = Breaker {
            threshold: changed.threshold.unwrap_or(old.threshold),
            cooldown: changed.cooldown.or(old.cooldown),
        };
        let policy = &mut settings.policy;
        match self.unset {
            Some(Bound::Deadline) => policy.deadline = None,
            Some(Bound::Timeout) => policy.timeout = None,
            Some(Bound::MaxAttempts) => policy.max_attempts = None,
            Some(Bound::MaxCalls) => policy.max_calls = None,
            None => {}
        }
        *policy = self.policy.unwrap_or_default().or(*policy);
    }
}
