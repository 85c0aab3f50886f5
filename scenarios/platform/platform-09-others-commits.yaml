about: A repository of ours in which someone has written the same file is not overwritten.
clouds: generic
given:
  services:
    github.com:
      git:
        provider: github
        token: the-git-token
        owner: acme
        repositories:
          gitops: {description: kubesquall platform.example.test, files: {registry/applications.yaml: theirs}}
subject: {plan: platform}
checks: discreet
expect:
  cause: conflict
  says: registry/applications.yaml
  outside: {"file *": 1}
