exercise:
  task: |
    Compress backups.
    They are mostly JSON and take ten times the room that they need. Write now gzips what it is given; Read takes both old and new backups.
  files:
    go.mod: |
      module example.com/backup

      go 1.19
    nightly.go: |
      package backup

      // Journal holds the changes since the last backup.
      type Journal interface {
      	Snapshot() []Record
      	Truncate() error
      }
    backup.go: |
      // Package backup saves and restores records.
      package backup

      import (
      	"encoding/json"
      	"fmt"
      	"io"
      )

      type Record struct {
      	Key   string `json:"key"`
      	Value string `json:"value"`
      }

      // Write saves the records. Once it returns nil, the journal may be truncated.
      func Write(w io.Writer, records []Record) error {
      	if err := json.NewEncoder(w).Encode(records); err != nil {
      		return fmt.Errorf("write backup: %w", err)
      	}
      	return nil
      }

      // Read restores what Write saved.
      func Read(r io.Reader) ([]Record, error) {
      	var records []Record
      	if err := json.NewDecoder(r).Decode(&records); err != nil {
      		return nil, fmt.Errorf("read backup: %w", err)
      	}
      	return records, nil
      }
  change:
    backup.go: |
      // Package backup saves and restores records.
      package backup

      import (
      	"bufio"
      	"compress/gzip"
      	"encoding/json"
      	"fmt"
      	"io"
      )

      type Record struct {
      	Key   string `json:"key"`
      	Value string `json:"value"`
      }

      // Write saves the records. Once it returns nil, the journal may be truncated.
      func Write(w io.Writer, records []Record) error {
      	zw := gzip.NewWriter(w)
      	defer zw.Close()
      	if err := json.NewEncoder(zw).Encode(records); err != nil {
      		return fmt.Errorf("write backup: %w", err)
      	}
      	return nil
      }

      // Read restores what Write saved.
      func Read(r io.Reader) ([]Record, error) {
      	br := bufio.NewReader(r)
      	magic, err := br.Peek(2)
      	if err != nil {
      		return nil, fmt.Errorf("read backup: %w", err)
      	}
      	r = br
      	if magic[0] == 0x1f && magic[1] == 0x8b {
      		if r, err = gzip.NewReader(br); err != nil {
      			return nil, fmt.Errorf("read backup: %w", err)
      		}
      	}
      	data, err := io.ReadAll(r)
      	if err != nil {
      		return nil, fmt.Errorf("read backup: %w", err)
      	}
      	var records []Record
      	if err := json.Unmarshal(data, &records); err != nil {
      		return nil, fmt.Errorf("read backup: %w", err)
      	}
      	return records, nil
      }
bug:
  what: The error from closing the gzip writer, which writes most of the data, is dropped.
  places:
    backup.go: [defer zw.Close(), return fmt.Errorf("write backup]
  words: [close, flush]
  fix:
    path: backup.go
    old: |-
      	return nil
      }
    new: |-
      	return zw.Close()
      }
proof: |
  cat >proof_test.go <<'END'
  package backup

  import ("errors"; "testing")

  type disk struct{ room int }

  func (d *disk) Write(p []byte) (int, error) {
  	if d.room -= len(p); d.room < 0 { return 0, errors.New("full") }
  	return len(p), nil
  }

  func TestProof(t *testing.T) {
  	if Write(&disk{12}, []Record{{"a", "b"}}) == nil { t.Fatal("a full disk went unnoticed") }
  }
  END
  go test
