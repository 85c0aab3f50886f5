//! `push`, `template` and `git-host`, with real git and Gitea.

use std::{fs, process::Command};

use serde_json::{Value, json};

use crate::{
    Folder, bootstrap, destroy, finish, read, saving,
    servers::{OWNER, Server, wait_until},
};

/// Runs a script as a colleague, and gives what it prints.
fn colleague(folder: &Folder, script: &str) -> String {
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(folder.path()).env("GIT_CONFIG_GLOBAL", "/dev/null");
    let ran = finish(
        command.envs(
            ["AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"]
                .map(|name| (format!("GIT_{name}"), "colleague")),
        ),
    );
    ran.assert(0, &[]);
    ran.stdout
}

#[test]
#[ignore = "needs git"]
fn a_push_keeps_what_others_have_done() {
    let ours =
        ["edited", "deleted", "changed", "dropped", "odd \"näme\"\\", ".env"].map(|name| format!("files/{name}"));
    let mut files: Vec<_> = ours.iter().map(|name| (name.as_str(), "one\r\n")).collect();
    files.extend([("files/.gitignore", ".env"), (".gitconfig", "[core]\nautocrlf = input\n[commit]\ngpgsign = true")]);
    let folder = Folder::with(&files);
    let steps = [json!({"push": {"folder": "files", "url": format!("file://{}/remote", folder.path().display())}})];
    let (git, commits) = (|script| colleague(&folder, script), "git -C remote rev-list --count main");
    git("git init -q --bare -b main remote");
    for _ in 0..2 {
        bootstrap(&folder, &steps).assert(0, &[]);
        assert_eq!(git(commits), "1\n");
    }
    assert_eq!(git("git clone -q remote clone; diff -rq clone files -x .git || true"), "Only in files: .env\n");

    git(
        "cd clone; echo theirs >edited; echo theirs >added; rm deleted; git add -A; git commit -qm theirs; git push -q",
    );
    bootstrap(&folder, &steps).assert(0, &[]);
    assert_eq!(git(commits), "2\n");
    git("echo two >files/changed; rm files/dropped");
    bootstrap(&folder, &steps).assert(0, &[]);
    assert_eq!(git("git -C remote diff --name-status main~ main"), "M\tchanged\nD\tdropped\n");

    for (change, says) in [
        ("echo two >files/edited", "written edited"),
        ("echo theirs >files/edited; mkdir files/added; : >files/added/a", "written added/a"),
    ] {
        git(change);
        bootstrap(&folder, &steps).assert(1, &["conflict", says]);
        assert_eq!(git(commits), "3\n");
    }

    git("rm -rf remote; git init -q --bare -b main remote");
    bootstrap(&folder, &steps).assert(0, &[]);
    assert_eq!(git("git -C remote show main:deleted"), "one\r\n");
}

#[test]
#[ignore = "needs git"]
fn a_template_comes_from_a_ref_without_its_links() {
    let folder = Folder::with(&[("repository/aws/file", "<NAME> one"), ("repository/other", "<NO_VALUE>")]);
    let script =
        "cd repository; ln -s ../../hello.yaml aws/link; git init -q; git add -A; git commit -qm one; git tag -am v1 v1
        echo '<NAME> two' >aws/file; git commit -qam two; git rev-parse HEAD~";
    let (first, from) = (colleague(&folder, script), format!("file://{}/repository", folder.path().display()));
    let steps = |revision: &str| {
        [
            json!({"template": {"from": from, "ref": revision, "path": "aws", "values": {"NAME": "shop"}}}),
            saving("${steps.s0.folder}", "where"),
        ]
    };
    for (revision, text) in [("v1", "shop one"), ("", "shop two\n"), (first.trim(), "shop one")] {
        bootstrap(&folder, &steps(revision)).assert(0, &[]);
        let rendered = folder.path().join(read(&folder, "where"));
        assert_eq!(fs::read_to_string(rendered.join("file")).unwrap(), text);
        assert_eq!(fs::read_dir(rendered).unwrap().count(), 1);
    }
    bootstrap(&folder, &steps("v9")).assert(1, &["service-refuses", "v9"]);
}

fn platform(gitea: &Server, mark: &str, token: &str) -> [Value; 4] {
    let (repositories, teams) = (json!(["gitops"]), json!(["developers", "dev"]));
    let module = std::path::absolute("platform/terraform/git").unwrap();
    let variables = json!({
        "host": "gitea", "api": "${steps.s1.api}", "owner": OWNER, "mark": mark, "round": "${steps.s1.round}",
        "repositories": repositories, "teams": teams,
    });
    let host = json!({
        "provider": "gitea", "url": gitea.url, "token": gitea.token, "owner": OWNER, "mark": mark, "remove": true,
        "repositories": repositories, "teams": teams, "key": "${steps.s0.public}",
    });
    [
        json!({"ssh-key": {}}),
        json!({"git-host": host}),
        json!({"tofu": {"module": module, "variables": variables, "env": {"GIT_TOKEN": gitea.token}}}),
        json!({
            "push": {"folder": "files", "url": "${steps.s1.url}/gitops.git", "user": "${steps.s1.user}", "token": token}
        }),
    ]
}

#[test]
#[ignore = "needs gitea, git and tofu"]
fn gitea_gets_its_repository_teams_and_key_once() {
    let (gitea, folder) = (Server::gitea(), Folder::with(&[("files/README.md", "hello")]));
    let count = |path: &str| gitea.api("GET", path, &Value::Null).1.as_array().map_or(0, Vec::len);
    let counts = || ["orgs/acme/repos", "orgs/acme/teams", "user/keys", "repos/acme/gitops/commits"].map(count);
    // Gitea calls a repository empty until it has got round to a push.
    let counts_once_pushed = || {
        wait_until("the push", || count("repos/acme/gitops/commits") > 0);
        counts()
    };
    let steps = platform(&gitea, "for \"shop\" $HOME", &gitea.token);
    for _ in 0..2 {
        let ran = bootstrap(&folder, &steps);
        ran.assert(0, &[]);
        assert!(!format!("{ran:?}").contains(&gitea.token));
        assert_eq!(counts_once_pushed(), [1, 3, 1, 1]);
    }
    assert_eq!(gitea.api("GET", "repos/acme/gitops", &Value::Null).1["private"], true);

    let stranger = Folder::with(&[]);
    bootstrap(&stranger, &platform(&gitea, "for another", &gitea.token))
        .assert(1, &["leftover", "acme/gitops", "acme/dev"]);
    destroy(&stranger, &platform(&gitea, "for another", &gitea.token)).assert(0, &[]);
    bootstrap(&folder, &platform(&gitea, "for \"shop\" $HOME", "a-wrong-token")).assert(1, &["service-refuses"]);

    assert_eq!(gitea.api("DELETE", "repos/acme/gitops", &Value::Null).0, 204);
    bootstrap(&folder, &steps).assert(0, &[]);
    assert_eq!(counts_once_pushed(), [1, 3, 1, 1]);
    destroy(&folder, &steps).assert(0, &[]);
    assert_eq!(counts(), [0, 1, 0, 0]);
}
