package catalog

// Parents lists indirect owners that people know a workload by, such as the Deployment above a ReplicaSet. To filter by
// one of these, the owner in between is read. No deletion rule or protection uses this.
var Parents = map[Kind][]string{
	"ReplicaSet.apps":                       {"Deployment", "Rollout"},
	"StatefulSet.apps":                      {"LeaderWorkerSet"},
	"Workflow.argoproj.io":                  {"CronWorkflow"},
	"TaskRun.tekton.dev":                    {"PipelineRun", "BuildRun"},
	"Build.build.openshift.io":              {"BuildConfig"},
	"JobSet.jobset.x-k8s.io":                {"TrainJob"},
	"SparkApplication.sparkoperator.k8s.io": {"ScheduledSparkApplication"},
	"VirtualMachineInstance.kubevirt.io":    {"VirtualMachine"},
}
