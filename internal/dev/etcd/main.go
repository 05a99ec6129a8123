// Command etcd is the server for the tests and the benchmark. It is a module of its own, so that the product does not
// depend on it. With an etcd as old as the packaged ones, the API server never lists from its cache, as real ones do.
package main

import (
	"os"

	"go.etcd.io/etcd/server/v3/etcdmain"
)

func main() { etcdmain.Main(os.Args) }
