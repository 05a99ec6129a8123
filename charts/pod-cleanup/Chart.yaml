apiVersion: v2
name: pod-cleanup
description: Deletes finished Pods and expired Jobs on a schedule
type: application
version: 1.4.0
appVersion: "1.4.0"
kubeVersion: ">=1.29.0-0"
keywords: [cleanup, pods, jobs, ttl, evicted]
# make release adds the image and its digest, and says whether the version is a prerelease.
annotations:
  # None of Artifact Hub's categories fits, and without this it would guess one.
  artifacthub.io/category: skip-prediction
