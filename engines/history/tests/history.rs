//! Checkpoints and restores of real folders.
#![allow(clippy::unwrap_used)]

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    fs::{self, File, Permissions},
    os::unix::{ffi::OsStrExt, fs::*},
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
};

use agentworks_history::{History, HistoryError};
use proptest::{prelude::*, test_runner::RngSeed};
use rustix::{
    fs::{CWD, FileType, Mode, OFlags},
    thread::{CapabilitySet, capabilities, set_capabilities},
};

struct Project {
    root: tempfile::TempDir,
    history: History,
}

impl Project {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("work")).unwrap();
        let history =
            History::open(&root.path().join("store"), &root.path().join("work"), &["uploads"]).unwrap();
        Self { root, history }
    }

    fn path(&self, path: &str) -> PathBuf {
        self.root.path().join("work").join(path)
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    fn checkpoint(&self) -> String {
        self.history.checkpoint().unwrap()
    }

    fn tree(&self) -> Tree {
        read(&self.path(""))
    }

    fn objects(&self) -> Vec<PathBuf> {
        fs::read_dir(self.root.path().join("store/objects"))
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect()
    }
}

type Tree = BTreeMap<Vec<u8>, Node>;

#[derive(Clone, Debug, PartialEq)]
enum Node {
    File(Vec<u8>, bool),
    Link(PathBuf),
    Folder(Tree),
}

fn read(folder: &Path) -> Tree {
    let node = |path: &Path| match path.symlink_metadata().unwrap() {
        found if found.is_dir() => Node::Folder(read(path)),
        found if found.is_symlink() => Node::Link(path.read_link().unwrap()),
        found => Node::File(fs::read(path).unwrap(), found.mode() & 0o100 != 0),
    };
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().as_bytes().into(), node(&entry.path()))).collect()
}

fn plant(folder: &Path, tree: &Tree) {
    fs::create_dir(folder).unwrap();
    for (name, node) in tree {
        let path = folder.join(OsStr::from_bytes(name));
        match node {
            Node::Folder(tree) => plant(&path, tree),
            Node::Link(target) => symlink(target, path).unwrap(),
            Node::File(content, executable) => {
                fs::write(&path, content).unwrap();
                chmod(&path, if *executable { 0o755 } else { 0o644 });
            }
        }
    }
}

fn chmod(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

/// The bytes that this thread reads and writes while it does `work`.
fn traffic(work: impl FnOnce()) -> [u64; 2] {
    let count = || {
        let counters = fs::read_to_string("/proc/thread-self/io").unwrap();
        [1, 3].map(|word| counters.split_whitespace().nth(word).unwrap().parse::<u64>().unwrap())
    };
    let before = count();
    work();
    let after = count();
    [after[0] - before[0], after[1] - before[1]]
}

fn trees() -> impl Strategy<Value = Tree> {
    // Few names, so that one name is often a different kind of thing in the next tree.
    let names: [&[u8]; 8] = [b"a", b"a.b", b"a0", b".git", b".gitignore", b"\xff\n \\", b"-rf", &[b'n'; 255]];
    let name = move || prop::sample::select(names.to_vec()).prop_map(Vec::from);
    let leaf = prop_oneof![
        3 => ("[*a]{0,2}", any::<bool>()).prop_map(|(text, executable)| Node::File(text.into(), executable)),
        1 => "a|\\.|\\.git|missing".prop_map(|target| Node::Link(target.into())),
    ];
    let node = leaf.prop_recursive(3, 24, 4, move |node| {
        prop::collection::btree_map(name(), node, 0..4).prop_map(Node::Folder)
    });
    prop::collection::btree_map(name(), node, 0..6)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 48, failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_tree_comes_back_from_any_other(trees in prop::collection::vec(trees(), 3)) {
        let project = Project::new();
        let record = |tree| {
            fs::remove_dir_all(project.path("")).unwrap();
            plant(&project.path(""), tree);
            project.checkpoint()
        };
        let checkpoints: Vec<_> = trees.iter().map(record).collect();
        for index in [0, 2, 1, 0] {
            project.history.restore(&checkpoints[index]).unwrap();
            prop_assert_eq!(&project.tree(), &trees[index]);
            prop_assert_eq!(&project.checkpoint(), &checkpoints[index]);
        }
    }
}

#[test]
fn names_are_left_alone_only_at_the_top() {
    let project = Project::new();
    project.write("uploads/logo", "old");
    project.write("src/uploads/logo", "old");
    let checkpoint = project.checkpoint();
    project.write("uploads/logo", "new");
    assert_eq!(project.checkpoint(), checkpoint);
    project.write("src/uploads/logo", "new");
    project.history.restore(&checkpoint).unwrap();
    let logos =
        ["uploads/logo", "src/uploads/logo"].map(|path| fs::read_to_string(project.path(path)).unwrap());
    assert_eq!(logos, ["new", "old"]);
}

#[test]
fn a_restore_writes_through_no_link() {
    let project = Project::new();
    project.write("src/logo", "mine");
    project.write("notes", "mine");
    project.write("alias", "mine");
    let checkpoint = project.checkpoint();
    project.write("uploads/logo", "theirs");
    let before = project.tree();
    fs::remove_dir_all(project.path("src")).unwrap();
    symlink("uploads", project.path("src")).unwrap();
    symlink("uploads", project.path("extra")).unwrap();
    fs::remove_file(project.path("notes")).unwrap();
    symlink("uploads/logo", project.path("notes")).unwrap();
    fs::remove_file(project.path("alias")).unwrap();
    fs::hard_link(project.path("uploads/logo"), project.path("alias")).unwrap();
    project.history.restore(&checkpoint).unwrap();
    assert_eq!(project.tree(), before);
}

#[test]
fn pipes_are_passed_over_unless_they_are_in_the_way() {
    let project = Project::new();
    let pipe = |name| rustix::fs::mknodat(CWD, project.path(name), FileType::Fifo, Mode::RWXU, 0).unwrap();
    project.write("notes", "text");
    let checkpoint = project.checkpoint();
    pipe("pipe");
    assert_eq!(project.checkpoint(), checkpoint);
    fs::remove_file(project.path("notes")).unwrap();
    pipe("notes");
    project.history.restore(&checkpoint).unwrap();
    assert_eq!([project.path("notes").is_file(), project.path("pipe").exists()], [true, true]);
}

#[test]
fn locked_files_and_folders_are_recorded_and_restored() {
    // Root is otherwise let in everywhere. This holds for the one thread.
    let mut rights = capabilities(None).unwrap();
    rights.effective = CapabilitySet::empty();
    set_capabilities(None, rights).unwrap();

    let project = Project::new();
    project.write("locked/secret", "one");
    let (before, open) = (project.tree(), project.checkpoint());
    chmod(&project.path("locked/secret"), 0);
    chmod(&project.path("locked"), 0);
    assert_eq!(project.checkpoint(), open);
    assert_eq!(project.path("locked").metadata().unwrap().mode() & 0o777, 0);

    chmod(&project.path("locked"), 0o700);
    fs::remove_file(project.path("locked/secret")).unwrap();
    project.write("locked/cache/module", "two");
    chmod(&project.path("locked/cache"), 0o400);
    chmod(&project.path("locked"), 0o500);
    project.history.restore(&open).unwrap();
    assert_eq!(project.tree(), before);
    chmod(&project.path("locked"), 0o700);
}

#[test]
fn footage_is_read_once_and_stored_once() {
    const SIZE: u64 = 4 << 20;
    let project = Project::new();
    project.write("clip", vec![7; SIZE as usize]);
    let first = project.checkpoint();
    let whole_clips = |work: &dyn Fn()| traffic(work).map(|bytes| bytes / SIZE);
    project.write("notes", "text");
    assert_eq!(whole_clips(&|| drop(project.checkpoint())), [0, 0]);
    assert_eq!(whole_clips(&|| project.history.restore(&first).unwrap()), [0, 0]);
    fs::rename(project.path("clip"), project.path("moved")).unwrap();
    assert_eq!(whole_clips(&|| drop(project.checkpoint())), [1, 0]);
    assert_eq!(project.objects().iter().filter(|object| object.metadata().unwrap().len() == SIZE).count(), 1);
}

#[test]
fn a_change_that_keeps_size_and_time_is_noticed() {
    let project = Project::new();
    let write = |byte| {
        project.write("clip", vec![byte; 2 << 20]);
        File::open(project.path("clip")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        project.checkpoint()
    };
    assert_ne!(write(1), write(2));
}

#[test]
fn files_may_change_and_vanish_during_a_checkpoint() {
    let (project, done) = (Project::new(), AtomicBool::new(false));
    let checkpoints: Vec<_> = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                project.write("busy/inner/file", "text");
                fs::remove_dir_all(project.path("busy")).unwrap();
                symlink("nowhere", project.path("busy")).unwrap();
                fs::remove_file(project.path("busy")).unwrap();
                project.write("busy", "text");
                fs::remove_file(project.path("busy")).unwrap();
            }
        });
        let checkpoints = (0..1000).map(|_| project.history.checkpoint()).collect();
        done.store(true, Ordering::Relaxed);
        checkpoints
    });
    let checkpoints: std::collections::BTreeSet<_> = checkpoints.into_iter().map(Result::unwrap).collect();
    for checkpoint in checkpoints {
        project.history.restore(&checkpoint).unwrap();
        assert_eq!(project.checkpoint(), checkpoint);
    }
}

#[test]
fn a_workspace_past_the_limits_is_refused_uncopied_and_can_be_rewound() {
    let project = Project::new();
    let empty = project.checkpoint();
    project.write("clip", vec![7; 2 << 20]);
    File::create(project.path("giant")).unwrap().set_len(1 << 40).unwrap();
    let [read, _] = traffic(|| assert!(matches!(project.history.checkpoint(), Err(HistoryError::TooSparse))));
    assert!(read < 1 << 20);
    project.history.restore(&empty).unwrap();

    let mut folder = rustix::fs::open(project.path(""), OFlags::RDONLY, Mode::empty()).unwrap();
    for _ in 0..3000 {
        rustix::fs::mkdirat(&folder, "deep", Mode::RWXU).unwrap();
        folder = rustix::fs::openat(&folder, "deep", OFlags::RDONLY, Mode::empty()).unwrap();
    }
    drop(folder);
    assert!(matches!(project.history.checkpoint(), Err(HistoryError::TooDeep)));
    project.history.restore(&empty).unwrap();
    assert_eq!(project.tree(), Tree::new());
}

#[test]
fn a_damaged_or_unknown_checkpoint_replaces_nothing() {
    let project = Project::new();
    project.write("notes", "one");
    let checkpoint = project.checkpoint();
    let object = project.objects().into_iter().find(|object| fs::read(object).unwrap() == b"one").unwrap();
    project.write("notes", "two");
    let before = project.tree();
    fs::write(&object, "eno").unwrap();
    assert!(matches!(project.history.restore(&checkpoint), Err(HistoryError::Damaged)));
    fs::remove_file(&object).unwrap();
    assert!(matches!(project.history.restore(&checkpoint), Err(HistoryError::Damaged)));
    for unknown in ["", "../seen", &"0".repeat(64)] {
        assert!(matches!(project.history.restore(unknown), Err(HistoryError::UnknownCheckpoint)));
    }
    assert_eq!(project.tree(), before);
}

#[test]
fn what_a_crash_leaves_behind_is_cleared() {
    let project = Project::new();
    project.write("notes", "one");
    let (before, checkpoint) = (project.tree(), project.checkpoint());
    project.write("../store/incoming/partial", "half");
    project.write("../store/seen", "torn");
    project.write(".pending-0", "half");
    project.history.restore(&checkpoint).unwrap();
    assert_eq!((project.tree(), project.path("../store/incoming").exists()), (before, false));
}
