package kube

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// These errors classify failures. Callers test for them with errors.Is.
var (
	// ErrNotFound means that the API server answered 404: the object does not exist.
	ErrNotFound = errors.New("not found")
	// ErrConflict means that the API server answered 409: the object was changed or replaced since it was read.
	ErrConflict = errors.New("changed since it was read")
	// ErrRefused means that RBAC or admission control denied the request, and would deny it again.
	ErrRefused = errors.New("refused")
	// ErrUnusable means that no other request would succeed either.
	ErrUnusable = errors.New("can't use the API server")
	// ErrNotSent means that the run stopped before the server accepted the request.
	ErrNotSent = errors.New("not sent")

	// ErrUnconfirmed means that a DELETE may have been carried out, and that we could not find out.
	ErrUnconfirmed = errors.New("it may have been deleted")
	// ErrNoTime means that the run stopped during a request, before any attempt had failed.
	ErrNoTime = errors.New("cut short")

	errRejected  = fmt.Errorf("%w: it rejects our credentials (401 Unauthorized)", ErrUnusable)
	errThrottled = errors.New("the API server has too many requests (429)")
	errTemporary = errors.New("the request failed")
)

// IsTemporary reports whether a request failed for a reason that may resolve itself, such as an outage.
func IsTemporary(err error) bool { return errors.Is(err, errTemporary) || errors.Is(err, errThrottled) }

// IsNotFoundOrConflict reports whether the object that a request names is missing, or is no longer that version.
func IsNotFoundOrConflict(err error) bool {
	return errors.Is(err, ErrNotFound) || errors.Is(err, ErrConflict)
}

// classify wraps the error of one attempt in the sentinel error for its kind of failure.
func classify(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, errRejected) {
		return errRejected
	}
	kind := errTemporary // 5xx, or no answer at all
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		kind = ErrUnusable
	} else if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		switch code := status.ErrStatus.Code; {
		case code == http.StatusNotFound:
			kind = ErrNotFound
		case code == http.StatusConflict:
			kind = ErrConflict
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
