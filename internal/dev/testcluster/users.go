package testcluster

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// Admins is the group that may do anything.
const Admins = "system:masters"

const auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules: [{level: Metadata, userGroups: [audited]}]
`

// User is someone whose requests the API server writes to its audit log.
type User struct {
	Name       string
	Config     *rest.Config
	Kubeconfig string
}

// AddUser creates a user who has only the permissions of the groups.
func (c *Cluster) AddUser(name string, groups ...string) (User, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	added, err := c.env.AddUser(envtest.User{Name: name, Groups: append(groups, "audited")}, nil)
	if err != nil {
		return User{}, err
	}
	kubeconfig, err := added.KubeConfig()
	if err != nil {
		return User{}, err
	}
	user := User{name, added.Config(), filepath.Join(c.Dir, name+".kubeconfig")}
	return user, os.WriteFile(user.Kubeconfig, kubeconfig, 0o600)
}

// Command prepares a program that sees the given kubeconfig and variables, and none of the caller's own.
func Command(ctx context.Context, kubeconfig string, env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Dir(kubeconfig), "KUBECONFIG=" + kubeconfig,
	}, env...)
	return cmd
}

// Request is one line of the audit log.
type Request struct {
	Verb string    `json:"verb"`
	URI  string    `json:"requestURI"`
	Time time.Time `json:"requestReceivedTimestamp"`
	User struct {
		Name string `json:"username"`
	} `json:"user"`
}

// Requests returns all that the API server has answered to a user.
func (c *Cluster) Requests(user User) (requests []Request, err error) {
	time.Sleep(100 * time.Millisecond) // a line is written just after its answer is sent
	audit, err := os.ReadFile(filepath.Join(c.Dir, "audit.log"))
	for line := range bytes.Lines(audit) {
		var request Request
		// Another user's last line may be half written.
		if json.Unmarshal(line, &request) == nil && request.User.Name == user.Name {
			requests = append(requests, request)
		}
	}
	return requests, err
}

func (c *Cluster) configureAudit(server *envtest.APIServer) error {
	policy := filepath.Join(c.Dir, "audit.yaml")
	server.Configure().Set("audit-policy-file", policy).
		Set("audit-log-path", filepath.Join(c.Dir, "audit.log")).Set("audit-log-maxsize", "10000")
	return os.WriteFile(policy, []byte(auditPolicy), 0o600)
}
