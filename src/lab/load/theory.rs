//! What queueing theory expects of Poisson arrivals and exponential work.

/// The share of arrivals that an M/M/c/K queue refuses. `offered` is the arrival rate times the
/// mean work, and `slots` counts the tasks being worked on too.
pub fn refusal_probability(offered: f64, workers: u64, slots: u64) -> f64 {
    // Each step adds one slot. Unlike the closed form, this cannot overflow.
    (1..=slots).fold(1.0, |full, slot| {
        let overflow = offered * full;
        overflow / (slot.min(workers) as f64 + overflow)
    })
}
