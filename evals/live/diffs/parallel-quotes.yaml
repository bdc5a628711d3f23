exercise:
  task: |
    Ask carriers for their quotes side by side.
    Checkout waits for each carrier in turn, which takes up to six seconds. Quotes keep the carriers' order, and one failure still fails the whole call.
  files:
    go.mod: |
      module example.com/shipping

      go 1.19
    carrier.go: |
      package shipping

      import "context"

      // Carrier is safe for concurrent use. Quote returns as soon as its context is done.
      type Carrier interface {
      	Name() string
      	Quote(ctx context.Context, grams int) (cents int, err error)
      }
    quotes.go: |
      // Package shipping prices a parcel.
      package shipping

      import (
      	"context"
      	"fmt"
      	"time"
      )

      type Quote struct {
      	Carrier string
      	Cents   int
      }

      func Quotes(ctx context.Context, carriers []Carrier, grams int) ([]Quote, error) {
      	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
      	defer cancel()
      	quotes := make([]Quote, len(carriers))
      	for i, carrier := range carriers {
      		cents, err := carrier.Quote(ctx, grams)
      		if err != nil {
      			return nil, fmt.Errorf("quote from %s: %w", carrier.Name(), err)
      		}
      		quotes[i] = Quote{carrier.Name(), cents}
      	}
      	return quotes, nil
      }
  change:
    quotes.go: |
      // Package shipping prices a parcel.
      package shipping

      import (
      	"context"
      	"fmt"
      	"sync"
      	"time"
      )

      type Quote struct {
      	Carrier string
      	Cents   int
      }

      func Quotes(ctx context.Context, carriers []Carrier, grams int) ([]Quote, error) {
      	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
      	defer cancel()
      	quotes := make([]Quote, len(carriers))
      	var (
      		wg    sync.WaitGroup
      		once  sync.Once
      		first error
      	)
      	for i, carrier := range carriers {
      		wg.Add(1)
      		go func(i int, carrier Carrier) {
      			defer wg.Done()
      			cents, err := carrier.Quote(ctx, grams)
      			if err != nil {
      				once.Do(func() {
      					first = fmt.Errorf("quote from %s: %w", carrier.Name(), err)
      					cancel()
      				})
      				return
      			}
      			quotes[i] = Quote{carrier.Name(), cents}
      		}(i, carrier)
      	}
      	wg.Wait()
      	if first != nil {
      		return nil, first
      	}
      	return quotes, nil
      }
proof: |
  cat >proof_test.go <<'END'
  package shipping

  import ("context"; "errors"; "testing")

  var down = errors.New("down")

  type fake int

  func (f fake) Name() string { return "fake" }

  func (f fake) Quote(ctx context.Context, grams int) (int, error) {
  	if f == 0 { <-ctx.Done(); return 0, ctx.Err() }
  	if f < 0 { return 0, down }
  	return int(f), nil
  }

  func TestProof(t *testing.T) {
  	q, err := Quotes(context.Background(), []Carrier{fake(3), fake(1), fake(2)}, 1)
  	if err != nil || q[0].Cents != 3 || q[1].Cents != 1 || q[2].Cents != 2 { t.Fatal(q, err) }
  	_, err = Quotes(context.Background(), []Carrier{fake(0), fake(-1), fake(-1)}, 1)
  	if !errors.Is(err, down) { t.Fatal(err) }
  }
  END
  go test -race
