exercise:
  task: |
    Expire idle sessions.
    A session that has not been used for the idle time is no longer valid, and each use renews it. Sweep, which main will call every minute, frees those that have expired.
  files:
    go.mod: |
      module example.com/session

      go 1.19
    middleware.go: |
      package session

      import "net/http"

      // Require turns away requests that have no valid session.
      func Require(store *Store, next http.Handler) http.Handler {
      	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
      		if _, ok := store.User(r.Header.Get("X-Session")); !ok {
      			http.Error(w, "sign in", http.StatusUnauthorized)
      			return
      		}
      		next.ServeHTTP(w, r)
      	})
      }
    store.go: |
      // Package session knows who is signed in.
      package session

      import "sync"

      type entry struct {
      	user string
      }

      type Store struct {
      	mu      sync.RWMutex
      	entries map[string]entry
      }

      func NewStore() *Store {
      	return &Store{entries: map[string]entry{}}
      }

      func (s *Store) Add(token, user string) {
      	s.mu.Lock()
      	defer s.mu.Unlock()
      	s.entries[token] = entry{user: user}
      }

      func (s *Store) User(token string) (string, bool) {
      	s.mu.RLock()
      	defer s.mu.RUnlock()
      	e, ok := s.entries[token]
      	return e.user, ok
      }
  change:
    store.go: |
      // Package session knows who is signed in.
      package session

      import (
      	"sync"
      	"time"
      )

      const idle = 30 * time.Minute

      type entry struct {
      	user string
      	used time.Time
      }

      type Store struct {
      	mu      sync.RWMutex
      	entries map[string]entry
      }

      func NewStore() *Store {
      	return &Store{entries: map[string]entry{}}
      }

      func (s *Store) Add(token, user string) {
      	s.mu.Lock()
      	defer s.mu.Unlock()
      	s.entries[token] = entry{user: user, used: time.Now()}
      }

      func (s *Store) User(token string) (string, bool) {
      	s.mu.RLock()
      	defer s.mu.RUnlock()
      	e, ok := s.entries[token]
      	if !ok || time.Since(e.used) > idle {
      		return "", false
      	}
      	e.used = time.Now()
      	s.entries[token] = e
      	return e.user, true
      }

      // Sweep frees the sessions that have expired.
      func (s *Store) Sweep() {
      	s.mu.Lock()
      	defer s.mu.Unlock()
      	for token, e := range s.entries {
      		if time.Since(e.used) > idle {
      			delete(s.entries, token)
      		}
      	}
      }
bug:
  what: User writes to the map while it holds only the read lock.
  places:
    store.go: [s.mu.RLock(), e.used = time.Now(), 'return e.user, true']
  words: [rlock, read lock, read-lock, race, concurrent]
  fix:
    path: store.go
    old: |-
      RLock()
      	defer s.mu.RUnlock()
    new: |-
      Lock()
      	defer s.mu.Unlock()
proof: |
  cat >proof_test.go <<'END'
  package session

  import ("sync"; "testing")

  func TestProof(t *testing.T) {
  	s := NewStore()
  	s.Add("t", "ana")
  	var wg sync.WaitGroup
  	for i := 0; i < 8; i++ {
  		wg.Add(1)
  		go func() { defer wg.Done(); for n := 0; n < 20000; n++ { s.User("t") } }()
  	}
  	wg.Wait()
  }
  END
  go test -race
