about: kubectl create cannot be run twice.
found: rerunnable
subject: {command: [kubectl, create, -f, settings.yaml], folder: ../../tests/explore/corpus/files}
