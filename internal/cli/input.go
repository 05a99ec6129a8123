package cli

import "context"

// untilStopped gives up on a read of standard input, which can't be cancelled, once a signal has come.
func untilStopped(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return nil, failure{context.Cause(ctx)}
	}
}
