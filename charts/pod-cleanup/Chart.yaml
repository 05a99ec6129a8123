apiVersion: v2
name: pod-cleanup
description: Deletes finished Pods and expired Jobs on a schedule
type: application
version: 1.4.0
appVersion: "1.4.0"
kubeVersion: ">=1.29.0-0"
