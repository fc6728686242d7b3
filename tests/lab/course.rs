//! Tests the course's chapters and incidents.

use spillgate::lab::content::{Catalogue, Incident, design_named};
use spillgate::lab::frames::Playback;
use spillgate::lab::host::{Design, Simulator};
use spillgate::lab::play::Player;
#[cfg(target_family = "wasm")]
use wasm_bindgen_test::wasm_bindgen_test as test;

#[test]
fn every_chapter_has_its_four_parts_and_needs_only_earlier_ones() {
    let course = Catalogue::new().unwrap();
    let titles: Vec<_> = course.chapters.iter().map(|chapter| &chapter.title).collect();
    assert_eq!(titles.len(), 8);
    for (place, chapter) in course.chapters.iter().enumerate().skip(1) {
        let title = &chapter.title;
        let taught = course.lessons.iter().any(|lesson| lesson.chapter == *title);
        assert!(taught || title == "Overload", "{title} has no lesson");
        assert!(course.exercises.iter().any(|exercise| exercise.chapter == *title), "{title}");
        assert!(course.incidents.iter().any(|incident| incident.chapter == *title), "{title}");
        assert!(chapter.questions.len() >= 3 && !chapter.needs.is_empty(), "{title}");
        assert!(chapter.needs.iter().all(|need| titles[..place].contains(&need)), "{title}");
    }
    let place =
        |chapter: &String| titles.iter().position(|title| *title == chapter).expect(chapter);
    assert!(course.lessons.iter().map(|lesson| place(&lesson.chapter)).is_sorted());
    assert!(course.challenges.iter().map(|design| place(&design.chapter)).is_sorted());
    assert!(course.exercises.iter().map(|exercise| place(&exercise.chapter)).is_sorted());
    assert!(course.incidents.iter().map(|incident| place(&incident.chapter)).is_sorted());
}

#[test]
fn an_incident_goes_as_reported_only_because_of_its_flaw() {
    for Incident { name, script, .. } in Incident::all().unwrap() {
        let surprises = |design| {
            let run = Player::run(&script.parse().unwrap(), Simulator::new(design)).unwrap();
            run.events.into_iter().filter_map(|event| event.surprise).collect::<Vec<_>>()
        };
        assert_eq!(
            surprises(design_named(&format!("incident:{name}")).unwrap()),
            [""; 0],
            "{name}"
        );
        assert_ne!(surprises(Design::default()), [""; 0], "{name}");
    }
}

#[test]
fn an_incidents_flaw_is_in_its_trace_under_an_innocent_comment() {
    for Incident { name, script, design, .. } in Incident::all().unwrap() {
        let statements = |design| {
            let playback = Playback::new(script.parse().unwrap(), design).unwrap();
            let steps = 1..=playback.overview().steps.len();
            steps.flat_map(|step| playback.frame(step).unwrap().statements).collect::<Vec<_>>()
        };
        let real = statements(Design::default());
        let flawed: Vec<_> =
            statements(design).into_iter().filter(|traced| traced.flawed).collect();
        assert!(!flawed.is_empty(), "{name}");
        for traced in flawed {
            assert!(real.iter().any(|same| same.purpose == traced.purpose), "{name}: {traced:?}");
        }
    }
}
