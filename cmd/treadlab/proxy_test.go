package main

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func proxyTestSocket(t *testing.T) net.PacketConn {
	t.Helper()
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func TestProxyRunsUntilInterrupted(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	server, capture := proxyTestSocket(t), filepath.Join(t.TempDir(), "out.pcap")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	output, stdout := io.Pipe()
	code := make(chan exitCode, 1)
	go func() {
		args := strings.Fields("treadlab proxy --listen :0 --control :0 --up delay=2ms --delay 1ms --link lan --to " + server.LocalAddr().String())
		code <- execute(ctx, append(args, "--pcap", capture), stdout, stdout)
		_ = stdout.Close()
	}()
	lines := bufio.NewReader(output)
	expectLine := func(pattern string) string {
		t.Helper()
		line, _ := lines.ReadString('\n')
		match := regexp.MustCompile(pattern).FindStringSubmatch(line)
		if match == nil {
			t.Fatalf("got %q, want %s", line, pattern)
		}
		return match[len(match)-1]
	}
	client, err := net.Dial("udp", expectLine(`^listening on (127\.0\.0\.1:\d+)`))
	check(err)
	expectLine(`^link: up: delay 2ms; down: delay 1ms`)
	response, err := http.Post(expectLine(`^control: (http://127\.0\.0\.1:\d+)`)+"/link", "application/json", strings.NewReader(`{"mtu": 5}`))
	check(err)
	check(response.Body.Close())

	for _, text := range []string{"too long", "hello"} {
		_, err = io.WriteString(client, text)
		check(err)
	}
	check(server.SetReadDeadline(time.Now().Add(10 * time.Second)))
	_, _, err = server.ReadFrom(make([]byte, 100))
	check(err)
	check(client.Close())
	interrupt()

	totals, err := io.ReadAll(lines)
	check(err)
	if !regexp.MustCompile(`(?s)packets +1 +0\nbytes +5 +0\n.*mtu +1 +0\n`).Match(totals) {
		t.Errorf("wrong totals:\n%s", totals)
	}
	if got := <-code; got != exitInterrupted {
		t.Errorf("ended with %v", got)
	}
	if file, err := os.ReadFile(capture); !bytes.HasSuffix(file, []byte("hello")) {
		t.Errorf("the capture is %q, %v", file, err)
	}
}

func TestProxyRefuses(t *testing.T) {
	to, taken := proxyTestSocket(t).LocalAddr().String(), proxyTestSocket(t).LocalAddr().String()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("old", []byte("5\n4\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for flags, want := range map[string]string{
		"--listen=":                    "proxy needs --listen and --to",
		"--delay 30":                   `--delay: "30" has no unit: did you mean "30ms"`,
		"--delay -5ms":                 `--delay: "-5ms" is negative`,
		"--loss 120%":                  "more than 100%",
		"--link 6g":                    `--link: unknown link preset "6g"`,
		"--trace old":                  "--trace: old:2: time goes backwards",
		"--up 4g":                      "--up takes NAME=VALUE",
		"--down rate=5":                `--down rate: "5" has no unit`,
		"--idle 0s":                    "--idle must be more than 0",
		"--max-clients 0":              "--max-clients must be 1 or more",
		"--control nowhere":            `--control: "nowhere" is not an address`,
		"--pcap .":                     "not the name of a plain file",
		"--pcap no/such.pcap":          "--pcap: cannot write no/such.pcap",
		"4g":                           "takes only flags",
		"--pcap old --listen " + taken: "the port is in use. Stop the program that has it",
	} {
		var stderr bytes.Buffer
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		code := execute(ctx, strings.Fields("treadlab proxy --listen :0 --to "+to+" "+flags), io.Discard, &stderr)
		if code != exitCannot || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: got %v and %q, want %q", flags, code, &stderr, want)
		}
	}
	files, _ := filepath.Glob("*")
	if old, _ := os.ReadFile("old"); string(old) != "5\n4\n" || len(files) != 1 {
		t.Errorf("a proxy that did not start left %v, and %q of the old capture", files, old)
	}
}
