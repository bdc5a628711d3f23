exercise:
  task: |
    Keep only the most recent events in memory.
    The debug page's history grows until the process is restarted. Keep the last 256 in a ring. All still returns a copy, oldest first.
  files:
    go.mod: |
      module example.com/history

      go 1.19
    page.go: |
      package history

      import (
      	"encoding/json"
      	"io"
      )

      // Render writes the debug page's data.
      func Render(w io.Writer, h *History) error {
      	return json.NewEncoder(w).Encode(h.All())
      }
    history.go: |
      // Package history remembers events for the debug page.
      package history

      import "sync"

      // History is ready to use as it is, from any goroutine.
      type History struct {
      	mu     sync.RWMutex
      	events []string
      }

      func (h *History) Add(event string) {
      	h.mu.Lock()
      	defer h.mu.Unlock()
      	h.events = append(h.events, event)
      }

      func (h *History) All() []string {
      	h.mu.RLock()
      	defer h.mu.RUnlock()
      	return append([]string{}, h.events...)
      }
  change:
    history.go: |
      // Package history remembers events for the debug page.
      package history

      import "sync"

      const kept = 256

      // History is ready to use as it is, from any goroutine.
      type History struct {
      	mu     sync.RWMutex
      	events []string
      	oldest int
      }

      func (h *History) Add(event string) {
      	h.mu.Lock()
      	defer h.mu.Unlock()
      	if len(h.events) < kept {
      		h.events = append(h.events, event)
      		return
      	}
      	h.events[h.oldest] = event
      	h.oldest = (h.oldest + 1) % kept
      }

      func (h *History) All() []string {
      	h.mu.RLock()
      	defer h.mu.RUnlock()
      	all := make([]string, len(h.events))
      	n := copy(all, h.events[h.oldest:])
      	copy(all[n:], h.events[:h.oldest])
      	return all
      }
proof: |
  cat >proof_test.go <<'END'
  package history

  import ("strconv"; "testing")

  func TestProof(t *testing.T) {
  	var h History
  	for added := 0; added < 800; added++ {
  		all, want := h.All(), added
  		if want > kept { want = kept }
  		if all == nil || len(all) != want { t.Fatal(added, len(all)) }
  		for i, event := range all {
  			if event != strconv.Itoa(added-want+i) { t.Fatal(added, i, event) }
  		}
  		h.Add(strconv.Itoa(added))
  	}
  }
  END
  go test
