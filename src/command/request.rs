//! What can be asked.

use serde::{Deserialize, Serialize};

use crate::{
    Breaker, CallOutcome, Clock, Cost, Durability, ErrorClass, Finding, Limits, Order, Policy,
    Preset, Reason, Settings, State,
};

/// A command, and perhaps the tick of the logical clock at which it happens.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Request {
    #[serde(flatten)]
    pub command: Command,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tick: Option<u64>,
}

impl From<Command> for Request {
    fn from(command: Command) -> Self {
        Self { command, tick: None }
    }
}

/// One variant for each method of [`Queue`](crate::Queue), which documents it.
#[derive(
    Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames,
)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
pub enum Command {
    Init(Setup),
    Admit {
        id: String,
        tenant: String,
        payload: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        policy: Option<Policy>,
    },
    Claim {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        lease: Option<u64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        timeout: Option<u64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        idempotent: Option<bool>,
    },
    Resolve {
        id: String,
        generation: u64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        quarantine: Option<bool>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        result: Option<String>,
    },
    CancelUnstarted {
        id: String,
    },
    Redrive {
        id: String,
        generation: u64,
    },
    RedriveAll {
        reason: Reason,
    },
    Reconcile {
        id: String,
        generation: u64,
        outcome: Finding,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        result: Option<String>,
    },
    Heartbeat {
        id: String,
        generation: u64,
    },
    Fail {
        id: String,
        generation: u64,
        class: ErrorClass,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        retry_after: Option<u64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        error: Option<String>,
    },
    Defer {
        id: String,
        generation: u64,
        after: u64,
    },
    Cancel {
        id: String,
    },
    Checkpoint {
        id: String,
        generation: u64,
        step: String,
        value: String,
    },
    Fund {
        account: String,
        limit: u64,
    },
    Reserve {
        id: String,
        generation: u64,
        call: String,
        cost: Cost,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        service: Option<String>,
    },
    Dispatch {
        id: String,
        generation: u64,
        call: String,
    },
    Release {
        id: String,
        generation: u64,
        call: String,
    },
    Settle {
        id: String,
        generation: u64,
        call: String,
        cost: Cost,
        outcome: CallOutcome,
    },
    Balance {
        account: String,
    },
    Inspect {
        id: String,
    },
    List {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        state: Option<State>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        tenant: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reason: Option<Reason>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        after: Option<u64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        limit: Option<u64>,
    },
    Calls {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        id: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        unsettled: Option<bool>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        after: Option<u64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        limit: Option<u64>,
    },
    Stats {},
    Snapshot {},
    Audit {},
}

impl Command {
    pub fn op(&self) -> &'static str {
        self.into()
    }

    /// The task that it names.
    pub fn id(&self) -> Option<&str> {
        match self {
            Self::Admit { id, .. }
            | Self::Resolve { id, .. }
            | Self::CancelUnstarted { id }
            | Self::Redrive { id, .. }
            | Self::Reconcile { id, .. }
            | Self::Heartbeat { id, .. }
            | Self::Fail { id, .. }
            | Self::Defer { id, .. }
            | Self::Cancel { id }
            | Self::Checkpoint { id, .. }
            | Self::Reserve { id, .. }
            | Self::Dispatch { id, .. }
            | Self::Release { id, .. }
            | Self::Settle { id, .. }
            | Self::Inspect { id } => Some(id),
            _ => None,
        }
    }
}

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

impl Setup {
    pub fn settings(&self) -> Settings {
        let preset = self.preset.unwrap_or_default().settings();
        let changed = self.limits.unwrap_or_default();
        Settings {
            limits: Limits {
                global_slots: changed.global_slots.unwrap_or(preset.limits.global_slots),
                global_bytes: changed.global_bytes.unwrap_or(preset.limits.global_bytes),
                tenant_slots: changed.tenant_slots.unwrap_or(preset.limits.tenant_slots),
                tenant_bytes: changed.tenant_bytes.unwrap_or(preset.limits.tenant_bytes),
                max_payload: changed.max_payload.unwrap_or(preset.limits.max_payload),
            },
            clock: self.clock.unwrap_or(preset.clock),
            durability: self.durability.unwrap_or(preset.durability),
            order: self.order.unwrap_or(preset.order),
            lease: self.lease.unwrap_or(preset.lease),
            policy: self.policy.unwrap_or_default().or(preset.policy),
            breaker: self.breaker.unwrap_or(preset.breaker),
            seed: self.seed.or(preset.seed),
        }
    }
}
