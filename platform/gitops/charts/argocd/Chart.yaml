apiVersion: v2
name: argocd
description: Argo CD, with as little as the platform needs
version: 1.0.0
appVersion: v3.1.0
