//! Checks assumed units against the speeds and heights that they imply.

use super::log::Log;
use super::report::{rounded, seconds};
use super::roles::{Certainty, Plan};
use super::rows::{Space, moving_speeds, quantile, sampled_steps, usual_step};
use crate::keys::{Choice, Unit};
use crate::scene::{Nanos, SECOND};
use crate::{Error, Result};

/// The speed of a satellite with a margin, in metres a second.
const ORBITAL_SPEED: f64 = 12_000.0;
/// The speed of the fastest airliner, in metres a second.
const AIRLINER_SPEED: f64 = 350.0;
/// The start of 1990. A clock that counts from its machine's start does not reach it, so a later time is probably a
/// real date.
const FIRST_LIKELY_DATE: Nanos = 631_152_000 * SECOND;
/// The altitude values that suggest feet. No aeroplane in service flies above 16,000 m, or above 70,000 ft.
const ONLY_FEET: std::ops::Range<f64> = 16_000.0..70_000.0;
/// The speeds of an aeroplane, in metres a second. Balloons and rockets do reach `ONLY_FEET` in metres, but are slower
/// or faster than this.
const AEROPLANE_SPEEDS: std::ops::Range<f64> = 60.0..700.0;

/// Decides the unit of altitude, and refuses an assumed unit of time that gives implausible speeds or could be a
/// spreadsheet's days. With a stated unit, an impossible speed is only a warning. The positions must already be in
/// metres.
pub fn check(log: &mut Log, plan: &Plan) -> Result<()> {
    settle_altitude_unit(log, plan);
    let speeds = moving_speeds(&log.objects);
    let usual = quantile(speeds.clone(), 0.5).unwrap_or(0.0);
    let is_faster_than = |most: f64| plan.space == Space::Degrees && usual > most;
    let step = usual_step(&log.objects).unwrap_or(0) as f64 / SECOND as f64;
    let mut advice = "give --track time_unit=UNIT, which is one of d, h, min, s, ms, us and ns".to_owned();
    if let Some(decimal) = log.notes.rival_decimal {
        advice += &format!(", or --track decimal={} if its numbers mark thousands", decimal.word());
    }
    let doubt =
        |why: String| Err(Error::bad_value(format!("nothing states the unit of its times, and {why}; {advice}")));

    if let Certainty::MayBeDays { is_likely } = plan.time_certainty {
        // If the table is in degrees, an ordinary speed and at least 0.05 s between rows show that the times are
        // seconds.
        let are_seconds =
            plan.space == Space::Degrees && usual > 0.0 && !is_faster_than(AIRLINER_SPEED) && step >= 0.05;
        if (is_likely && !are_seconds) || is_faster_than(AIRLINER_SPEED) {
            return doubt("they could be seconds or a spreadsheet's days".to_owned());
        }
    }
    if plan.time_certainty != Certainty::Stated {
        // A very low speed suggests the wrong unit. But something that is tracked for years may really be that slow, so
        // times that look like real dates get a lower threshold.
        let slowest = if log.objects[0].rows[0].time >= FIRST_LIKELY_DATE { 1e-4 } else { 0.01 };
        let creeps = step >= 5.0 && quantile(speeds, 0.9).is_some_and(|speed| speed < slowest);
        if creeps || is_faster_than(ORBITAL_SPEED) {
            return doubt(format!(
                "as they stand its rows are {} apart and move at {} m/s",
                seconds(step),
                rounded(usual)
            ));
        }
    } else if is_faster_than(ORBITAL_SPEED) {
        log.notes.warn(format_args!(
            "nothing on Earth moves at {} m/s; check the id, the time and the position",
            rounded(usual)
        ));
    }
    Ok(())
}

/// Converts altitudes with no stated unit from feet, if only an aeroplane in feet could have them.
fn settle_altitude_unit(log: &mut Log, plan: &Plan) {
    if !plan.layouts.iter().all(|layout| layout.position.is_up_unit_assumed) {
        return;
    }
    let steps = sampled_steps(&log.objects);
    let top = quantile(steps.iter().map(|[from, _]| from.position.z).collect(), 0.98).unwrap_or(0.0);
    let high_steps = steps.iter().filter(|[from, _]| from.position.z >= ONLY_FEET.start);
    let ground_speeds =
        high_steps.map(|[from, to]| from.position.truncate().distance(to.position.truncate()) / from.seconds_until(to));
    let are_feet = ONLY_FEET.contains(&top)
        && quantile(ground_speeds.collect(), 0.5).is_some_and(|speed| AEROPLANE_SPEEDS.contains(&speed));
    log.notes.guess("altitude_unit", if are_feet { "ft" } else { "m" });
    if are_feet {
        log.objects.iter_mut().flat_map(|object| &mut object.rows).for_each(|row| row.position.z *= Unit::Ft.metres());
        let reason = format!("its altitudes have no unit, and reach {}, so they are read as feet", rounded(top));
        log.notes.warn(format_args!("{reason}; for metres, give --track altitude_unit=m"));
    }
}
