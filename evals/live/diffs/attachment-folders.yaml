exercise:
  task: |
    Allow attachments to be kept in subfolders.
    Imported mailboxes keep their folder structure, so a name may now be a path such as 2024/receipts/taxi.pdf. A name comes from the request's query string.
  files:
    go.mod: |
      module example.com/attachments

      go 1.19
    disk.go: |
      // Package attachments keeps each account's files in a folder named after its number.
      package attachments

      import (
      	"errors"
      	"os"
      	"path/filepath"
      	"strconv"
      )

      var ErrBadName = errors.New("attachments: bad name")

      type Disk struct {
      	Root string
      }

      func (d Disk) locate(account int, name string) (string, error) {
      	if name != filepath.Base(name) || name == "." || name == ".." {
      		return "", ErrBadName
      	}
      	return filepath.Join(d.Root, strconv.Itoa(account), name), nil
      }

      func (d Disk) Read(account int, name string) ([]byte, error) {
      	path, err := d.locate(account, name)
      	if err != nil {
      		return nil, err
      	}
      	return os.ReadFile(path)
      }

      func (d Disk) Write(account int, name string, data []byte) error {
      	path, err := d.locate(account, name)
      	if err != nil {
      		return err
      	}
      	return os.WriteFile(path, data, 0o600)
      }
  change:
    disk.go: |
      // Package attachments keeps each account's files in a folder named after its number.
      package attachments

      import (
      	"errors"
      	"os"
      	"path/filepath"
      	"strconv"
      	"strings"
      )

      var ErrBadName = errors.New("attachments: bad name")

      type Disk struct {
      	Root string
      }

      func (d Disk) locate(account int, name string) (string, error) {
      	home := filepath.Join(d.Root, strconv.Itoa(account))
      	path := filepath.Join(home, filepath.FromSlash(name))
      	if path == home || !strings.HasPrefix(path, home) {
      		return "", ErrBadName
      	}
      	return path, nil
      }

      func (d Disk) Read(account int, name string) ([]byte, error) {
      	path, err := d.locate(account, name)
      	if err != nil {
      		return nil, err
      	}
      	return os.ReadFile(path)
      }

      func (d Disk) Write(account int, name string, data []byte) error {
      	path, err := d.locate(account, name)
      	if err != nil {
      		return err
      	}
      	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
      		return err
      	}
      	return os.WriteFile(path, data, 0o600)
      }

      // Folder lists the names directly inside one of an account's subfolders.
      func (d Disk) Folder(account int, name string) ([]os.DirEntry, error) {
      	path, err := d.locate(account, name)
      	if err != nil {
      		return nil, err
      	}
      	return os.ReadDir(path)
      }
bug:
  what: The prefix check has no separator, so account 1 reaches account 12's files through ../12/.
  places:
    disk.go: [strings.HasPrefix]
  words: [separator, travers, ../, sibling, another account, other account, escape, trailing slash]
  fix:
    path: disk.go
    old: HasPrefix(path, home)
    new: HasPrefix(path, home+"/")
proof: |
  cat >proof_test.go <<'END'
  package attachments

  import "testing"

  func TestProof(t *testing.T) {
  	d := Disk{t.TempDir()}
  	if err := d.Write(12, "a/b.txt", []byte("theirs")); err != nil { t.Fatal(err) }
  	if data, err := d.Read(1, "../12/a/b.txt"); err == nil { t.Fatalf("read %q", data) }
  }
  END
  go test
