package command

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	"pod-cleanup/internal/invocation"
	"pod-cleanup/internal/release"
)

// releases has the result of a search for releases, and the CronJob of each.
type releases struct {
	invocation.Releases
	cronJobs map[*invocation.Release]*release.Release
	// searchErr is set if the search failed. Only "status" continues after that.
	searchErr error
}

func (found *releases) add(cronJob *release.Release) *invocation.Release {
	if cronJob == nil {
		return nil
	}
	described := cronJob.Describe()
	found.cronJobs[described] = cronJob
	return described
}

// findReleases reads the releases that a search asks for. It sends no request if the search is empty, as
// it is for a scheduled run.
func (r *Runner) findReleases(
	ctx context.Context, line invocation.CommandLine, search invocation.Search,
) (*releases, error) {
	found := &releases{cronJobs: map[*invocation.Release]*release.Release{}}
	if line.Filename != "" {
		proposed, err := r.readManifests(ctx, line.Filename)
		if err != nil {
			return nil, fmt.Errorf("-f %.200s: %w", line.Filename, err)
		}
		found.Proposed = found.add(proposed)
		if search, err = search.WithProposed(found.Proposed); err != nil {
			return nil, err
		}
	}
	hasName := search.Get != types.NamespacedName{}
	if !hasName && !search.List {
		return found, nil
	}
	client, err := r.newClient(line, search.Config)
	if err != nil {
		return nil, err
	}
	ctx, cancel := search.Config.WithTimeout(ctx)
	defer cancel()
	if hasName {
		named, err := release.Get(ctx, client.Reader, search.Get)
		if err != nil {
			return nil, Failure{err}
		}
		found.Named = found.add(named)
	}
	if search.List {
		listed, incomplete, err := release.Find(ctx, client.Reader, search.Namespaces)
		if err != nil {
			return nil, Failure{fmt.Errorf("look for an installed release: %w", err)}
		}
		found.Incomplete = incomplete
		for _, cronJob := range listed {
			found.Listed = append(found.Listed, found.add(cronJob))
		}
	}
	return found, nil
}

// readManifests returns the one release in the file that -f names.
func (r *Runner) readManifests(ctx context.Context, path string) (*release.Release, error) {
	file, err := r.ReadFile(ctx, path, release.MaxManifests+1)
	if err != nil {
		return nil, err
	}
	proposed, err := release.FromManifests(file)
	if err != nil {
		return nil, err
	}
	proposed.Namespace = cmp.Or(proposed.Namespace, r.Access.Namespace()) // as in kubectl apply
	return proposed, nil
}
