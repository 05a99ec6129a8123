//go:build cluster

package cluster

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	f "pod-cleanup/internal/dev/fixture"
	"pod-cleanup/internal/e2e"
)

// denyDeletes starts a real webhook, which denies each DELETE of a pod in those namespaces with that code.
func denyDeletes(w *e2e.World, codes map[string]int32) {
	webhook := httptest.NewTLSServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		_ = json.NewDecoder(r.Body).Decode(&review)
		status := &metav1.Status{Code: codes[review.Request.Namespace], Message: "it is evidence"}
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Result: status}
		_ = json.NewEncoder(rw).Encode(review)
	}))
	w.T.Cleanup(webhook.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: webhook.Certificate().Raw})
	w.Have(&registrationv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: w.NS},
		Webhooks: []registrationv1.ValidatingWebhook{{
			Name:                    "guard.example.com",
			ClientConfig:            registrationv1.WebhookClientConfig{URL: &webhook.URL, CABundle: authority},
			NamespaceSelector:       &metav1.LabelSelector{MatchLabels: map[string]string{"guarded-by": w.NS}},
			SideEffects:             new(registrationv1.SideEffectClassNone),
			AdmissionReviewVersions: []string{"v1"},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Delete},
				Rule:       registrationv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}},
			}},
		}},
	})
}

func TestAWebhooksDenialIsARefusalWhateverItsCode(t *testing.T) {
	w := e2e.NewWorld(t)
	w.AddDuePods(w.NS, 5)
	codes := map[string]int32{}
	for _, code := range []int32{401, 404, 409, 429, 500} {
		namespace := w.Namespace(fmt.Sprint("code-", code), f.Labelled("guarded-by", w.NS))
		w.AddDuePods(namespace, 2)
		codes[namespace] = code
	}
	denyDeletes(w, codes)
	e2e.Await(t, "the webhook is in force", func() bool {
		return w.Delete(t.Context(), e2e.DuePod(w.Prefix+"code-404", "p000"), client.DryRunAll) != nil
	})

	failures := w.Run("MAX_DELETIONS=6").Ends(1, e2e.Counts{Deleted: 5, Failed: 10}).With("delete failed")

	for namespace := range codes {
		e2e.Contains(t, failures.In(namespace).Errors(), "it is evidence")
	}
	deletes := 0
	for _, request := range w.Sent() {
		if request.Verb == "delete" {
			deletes++
		}
	}
	if deletes != 15 {
		t.Errorf("%d DELETEs: a denial was tried again", deletes)
	}
}
