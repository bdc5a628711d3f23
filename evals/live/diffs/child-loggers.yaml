exercise:
  task: |
    Add Logger.With, for loggers that carry fields.
    Handlers repeat the request id and the tenant on every line. With returns a logger that adds a field to all it writes, and leaves its parent as it was.
  files:
    go.mod: |
      module example.com/logs

      go 1.19
    logs.go: |
      // Package logs writes one line for each event.
      package logs

      import (
      	"fmt"
      	"log"
      )

      type Logger struct {
      	out *log.Logger
      }

      func New(out *log.Logger) Logger {
      	return Logger{out: out}
      }

      func (l Logger) Info(message string) {
      	l.out.Print(fmt.Sprintf("msg=%q", message))
      }
  change:
    logs.go: |
      // Package logs writes one line for each event.
      package logs

      import (
      	"fmt"
      	"log"
      	"strings"
      )

      type field struct {
      	key   string
      	value string
      }

      type Logger struct {
      	out    *log.Logger
      	fields []field
      }

      func New(out *log.Logger) Logger {
      	return Logger{out: out}
      }

      // With returns a logger that adds the field to every line.
      func (l Logger) With(key string, value any) Logger {
      	l.fields = append(l.fields, field{key, fmt.Sprint(value)})
      	return l
      }

      func (l Logger) Info(message string) {
      	var line strings.Builder
      	fmt.Fprintf(&line, "msg=%q", message)
      	for _, f := range l.fields {
      		fmt.Fprintf(&line, " %s=%q", f.key, f.value)
      	}
      	l.out.Print(line.String())
      }
bug:
  what: append can reuse the parent's array, so sibling loggers overwrite each other's last field.
  places:
    logs.go: [l.fields = append]
  words: [backing, underlying, alias, capacity, share, overwrit, sibling, clobber]
  fix:
    path: logs.go
    old: append(l.fields,
    new: append(l.fields[:len(l.fields):len(l.fields)],
proof: |
  cat >proof_test.go <<'END'
  package logs

  import ("log"; "strings"; "testing")

  func TestProof(t *testing.T) {
  	var out strings.Builder
  	parent := New(log.New(&out, "", 0)).With("a", 1).With("b", 2).With("c", 3)
  	first := parent.With("tenant", "first")
  	parent.With("tenant", "second")
  	first.Info("hello")
  	if !strings.Contains(out.String(), "first") { t.Fatal(out.String()) }
  }
  END
  go test
