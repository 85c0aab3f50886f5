//! Scenarios, plans and manifests with small random changes. They may be refused, but must not cause a panic.

use std::{fs, path::Path};

use kubesquall::{engine::Plan, input::Source, manifest, scenario::Scenario};
use rstest::rstest;
use walkdir::WalkDir;

use crate::mutation::{mutate, panics_of, rounds};

fn read_scenario(path: &Path) -> bool {
    Scenario::load(path).is_ok()
}

fn read_fixture(path: &Path) -> bool {
    Plan::load(path).is_ok() || Source::read(path).and_then(|source| manifest::parse(&source)).is_ok()
}

#[rstest]
#[case("scenarios", read_scenario)]
#[case("fixtures", read_fixture)]
fn a_changed_file_is_read_or_refused(#[case] folder: &str, #[case] read: fn(&Path) -> bool) {
    let copy = tempfile::tempdir().unwrap();
    let files = ["scenarios", "fixtures"].into_iter().flat_map(|folder| WalkDir::new(folder).sort_by_file_name());
    let files: Vec<_> = files.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()).collect();
    for file in &files {
        fs::create_dir_all(copy.path().join(file.parent().unwrap())).unwrap();
        fs::copy(file, copy.path().join(file)).unwrap();
    }
    let is_ours =
        |file: &&std::path::PathBuf| file.starts_with(folder) && file.extension().is_some_and(|end| end == "yaml");
    let (files, mut rng, mut accepted) = (Vec::from_iter(files.iter().filter(is_ours)), fastrand::Rng::with_seed(1), 0);
    for _ in 0..rounds(200) {
        let file = files[rng.usize(..files.len())];
        let (mut bytes, path) = (fs::read(file).unwrap(), copy.path().join(file));
        mutate(&mut bytes, &mut rng);
        fs::write(&path, &bytes).unwrap();
        let panics = panics_of(|| accepted += usize::from(read(&path)));
        assert!(panics.is_empty(), "{panics:?} from\n{}", String::from_utf8_lossy(&bytes));
        fs::copy(file, path).unwrap();
    }
    assert!((1..rounds(200)).contains(&accepted), "{accepted} were accepted");
}
