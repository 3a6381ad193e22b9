// Scores is an HTTP server that keeps players' points in PostgreSQL, and a player who earns them.
//
//	scores -listen :8080 -database postgres://game@db/postgres
//	scores -connect server:8080 -name ann -points 10
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	patience = 3 * time.Second
	pause    = 200 * time.Millisecond
)

func main() {
	listen := flag.String("listen", ":8080", "the address to serve on")
	database := flag.String("database", "", "the URL of the server's database")
	connect := flag.String("connect", "", "the server to play on")
	name := flag.String("name", "ann", "the player's name")
	points := flag.Int("points", 0, "how many points the player earns")
	flag.Parse()
	log.SetFlags(0)
	if *connect == "" {
		log.Fatal(serve(*listen, *database))
	}
	play("http://"+*connect+"/players/"+url.PathEscape(*name), *name, *points)
}

// retry calls try until it succeeds.
func retry(try func(context.Context) error) {
	for ; ; time.Sleep(pause) {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		err := try(ctx)
		cancel()
		if err == nil {
			return
		}
		log.Println("trying again:", err)
	}
}

func serve(address, database string) error {
	db, err := pgxpool.New(context.Background(), database)
	if err != nil {
		return err
	}
	retry(func(ctx context.Context) error {
		_, err := db.Exec(ctx, "CREATE TABLE IF NOT EXISTS points (player text, number int, PRIMARY KEY (player, number))")
		return err
	})
	score := func(w http.ResponseWriter, r *http.Request) {
		var total int
		if err := db.QueryRow(r.Context(), "SELECT count(*) FROM points WHERE player = $1", r.PathValue("name")).Scan(&total); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprint(w, total)
	}
	http.HandleFunc("GET /players/{name}", score)
	// Points have numbers, so that one which is sent again counts once.
	http.HandleFunc("PUT /players/{name}/{number}", func(w http.ResponseWriter, r *http.Request) {
		number, err := strconv.Atoi(r.PathValue("number"))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		if _, err := db.Exec(r.Context(), "INSERT INTO points VALUES ($1, $2) ON CONFLICT DO NOTHING", r.PathValue("name"), number); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		score(w, r)
	})
	log.Println("serving")
	return http.ListenAndServe(address, nil)
}

func play(player, name string, points int) {
	had := ask(http.MethodGet, player)
	log.Println(name, "starts with", had)
	for number := had + 1; number <= had+points; number++ {
		time.Sleep(pause)
		log.Printf("%s earned point %d, and has %d", name, number, ask(http.MethodPut, fmt.Sprint(player, "/", number)))
	}
}

// ask repeats a request until the server answers it with a score.
func ask(method, address string) (score int) {
	retry(func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, method, address, nil)
		if err != nil {
			return err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		body, err := io.ReadAll(response.Body)
		if err != nil {
			return err
		}
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s: %s", response.Status, body)
		}
		score, err = strconv.Atoi(string(body))
		return err
	})
	return score
}
