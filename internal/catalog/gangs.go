package catalog

// GangKeys are the labels and annotations with which a batch scheduler says that a pod belongs to a group. Such a pod
// waits on purpose, until the whole group can be scheduled or its queue admits it. Volcano and KAI also annotate the
// pods of an ordinary Job, and the pod does not show the size of its group.
var GangKeys = values(
	// Volcano and kube-batch. Read in volcano-sh/apis at 536f121: KubeGroupNameAnnotationKey and
	// VolcanoGroupNameAnnotationKey.
	"scheduling.k8s.io/group-name", "scheduling.volcano.sh/group-name",
	// Coscheduling. Read in kubernetes-sigs/scheduler-plugins at 903da7d and 8adb04c: PodGroupLabel, and at 98b12f1:
	// PodGroupName.
	"scheduling.x-k8s.io/pod-group", "pod-group.scheduling.sigs.k8s.io", "pod-group.scheduling.sigs.k8s.io/name",
	// YuniKorn. Read in apache/yunikorn-k8shim at bccf86c: AnnotationTaskGroupName and AnnotationTaskGroups.
	"yunikorn.apache.org/task-group-name", "yunikorn.apache.org/task-groups",
	// Koordinator. Read in koordinator-sh/koordinator at d0cd643: AnnotationGangName.
	"gang.scheduling.koordinator.sh/name",
	// KAI Scheduler. Read in kai-scheduler/KAI-Scheduler at 00cf2ba: PodGroupAnnotationForPod.
	"pod-group-name",
	// Godel. Read in kubewharf/godel-scheduler at e54718b: PodGroupNameAnnotationKey.
	"godel.bytedance.com/pod-group-name",
	// Kueue. Read in kubernetes-sigs/kueue at 63b67ec: GroupNameLabel.
	"kueue.x-k8s.io/pod-group-name",
)

// GroupTemplate is the annotation of a Job whose PodGroup comes from a parent's Workload, which we do not read.
const GroupTemplate = "scheduling.k8s.io/group-template-name"
