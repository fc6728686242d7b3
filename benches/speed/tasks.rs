//! The queues and tasks that are measured. Every reply is checked.

use std::path::Path;

use oorandom::Rand64;
use spillgate::{
    Admission, Claim, Durability, NewTask, Queue, Resolution, Resolved, Result, Settings, Terms,
    Token,
};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_spillgate");

/// The defaults, with room for any backlog and a lease that outlasts the run.
pub fn roomy(durability: Durability) -> Settings {
    let mut settings = Settings { durability, lease: 3_600_000, ..Settings::default() };
    let limits = &mut settings.limits;
    (limits.global_slots, limits.tenant_slots) = (1 << 30, 1 << 30);
    (limits.global_bytes, limits.tenant_bytes) = (1 << 40, 1 << 40);
    settings
}

/// Makes tasks with random ids, for tenants in turn.
pub struct Producer {
    random: Rand64,
    tenants: u64,
    made: u64,
    pub payload: String,
}

impl Producer {
    pub fn new(seed: u32, bytes: usize) -> Self {
        Self { random: Rand64::new(seed.into()), tenants: 1, made: 0, payload: "x".repeat(bytes) }
    }

    pub fn for_tenants(self, tenants: u64) -> Self {
        Self { tenants, ..self }
    }

    pub fn id(&mut self) -> String {
        format!("{:016x}", self.random.rand_u64())
    }

    /// The next admit, in a form that can go to another thread.
    pub fn admit(&mut self) -> impl FnOnce(&mut Queue) -> Result<()> + Send + use<> {
        self.made += 1;
        let (id, payload) = (self.id(), self.payload.clone());
        let tenant = format!("shop-{}", self.made % self.tenants);
        move |queue| {
            let admission = queue.admit(&NewTask::new(&id, &tenant, &payload))?;
            assert!(matches!(admission, Admission::Accepted { .. }), "{admission:?}");
            Ok(())
        }
    }

    pub fn fill(&mut self, path: &Path, settings: &Settings, backlog: u32) -> Result<Queue> {
        Queue::create(path, settings)?
            .together(|queue| (0..backlog).try_for_each(|_| self.admit()(queue)))?;
        // Closing has folded that one large commit into the file.
        Queue::open(path)
    }
}

pub fn claim(queue: &mut Queue) -> Result<Token> {
    let Claim::Claimed(task) = queue.claim(Terms::default())? else { panic!("nothing to claim") };
    Ok(task.token)
}

pub fn resolve(queue: &mut Queue, token: &Token) -> Result<()> {
    assert_eq!(queue.resolve(token, Resolution::Done(None))?, Resolved::Done);
    Ok(())
}

pub fn resolve_and_claim(queue: &mut Queue, held: &Token) -> Result<Token> {
    resolve(queue, held)?;
    claim(queue)
}
