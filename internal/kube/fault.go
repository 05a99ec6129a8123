package kube

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// The kinds of failure that callers tell apart, with errors.Is.
var (
	// ErrGone means that the object was deleted, changed or replaced since it was read.
	ErrGone = errors.New("gone or changed")
	// ErrRefused means that RBAC or admission said no, and would say so again.
	ErrRefused = errors.New("refused")
	// ErrUnusable means that no other request would succeed either.
	ErrUnusable = errors.New("can't use the API server")
	// ErrNotSent means that the run stopped before the server accepted the request.
	ErrNotSent = errors.New("not sent")

	// ErrUnconfirmed means that a DELETE may have been carried out, and that we could not find out.
	ErrUnconfirmed = errors.New("it may have been deleted")
	// ErrNoTime means that the run stopped during a request, and that no attempt at it had failed.
	ErrNoTime = errors.New("cut short")

	errRejected  = fmt.Errorf("%w: it rejects our credentials (401 Unauthorized)", ErrUnusable)
	errThrottled = errors.New("the API server has too many requests (429)")
	errPassing   = errors.New("the request failed")
)

// IsTemporary reports whether a request has failed in a way that may end by itself, such as an outage.
func IsTemporary(err error) bool { return errors.Is(err, errPassing) || errors.Is(err, errThrottled) }

// classify wraps the error of one attempt in its kind.
func classify(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, errRejected) {
		return errRejected
	}
	kind := errPassing // 5xx, or no answer at all
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		kind = ErrUnusable
	} else if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		switch code := status.ErrStatus.Code; {
		case code == http.StatusNotFound, code == http.StatusConflict:
			kind = ErrGone
		case code == http.StatusUnauthorized:
			kind = errRejected
		case code == http.StatusTooManyRequests:
			kind = errThrottled
		case code < http.StatusInternalServerError && code != http.StatusRequestTimeout:
			kind = ErrRefused
		}
	}
	return fmt.Errorf("%w: %w", kind, err)
}
