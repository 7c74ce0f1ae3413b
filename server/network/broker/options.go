// Package broker connects fizz to a NATS server, which it may embed.
package broker

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// TokenVariable is the environment variable that holds the token.
const TokenVariable = "FIZZ_TOKEN"

// Options say how to reach the server. The zero value is no network at all.
type Options struct {
	// Listen is the HOST:PORT of a server to embed, and Connect the URLs of one that exists.
	Listen, Connect string
	Token           string
	// Credentials is a NATS credentials file.
	Credentials string
	// Certificate and Key are this side's PEM files, and Authority is what signed the other side's.
	Certificate, Key, Authority string
}

// Enabled reports whether there is a server.
func (o Options) Enabled() bool { return o.Listen != "" || o.Connect != "" }

// Check refuses options that are unsafe or make no sense. It opens no socket.
func (o Options) Check() error {
	switch {
	case o.Listen != "" && o.Connect != "":
		return errors.New("--listen embeds a server and --connect uses an existing one; give only one of them")
	case !o.Enabled() && o.Credentials+o.Certificate+o.Key+o.Authority != "":
		return errors.New("--creds and the --tls flags have no effect without a server; add --listen or --connect")
	case (o.Certificate == "") != (o.Key == ""):
		return errors.New("--tls-cert and --tls-key work only together; give both")
	case o.Listen != "":
		return o.checkListen()
	case o.Connect != "":
		return o.checkConnect()
	default:
		return nil
	}
}

func (o Options) checkListen() error {
	host, _, err := o.address()
	switch {
	case err != nil:
		return err
	case !loopback(host) && o.Token == "":
		return fmt.Errorf("--listen %s is not on loopback, so anyone could join the campaign; "+
			"set %s to a secret, here and for each worker and member", o.Listen, TokenVariable)
	case o.Credentials != "":
		return fmt.Errorf("the embedded server has no accounts, so --creds needs --connect; protect --listen with %s", TokenVariable)
	case o.Authority != "" && o.Certificate == "":
		return errors.New("--tls-ca makes the embedded server ask for certificates, which needs TLS; add --tls-cert and --tls-key")
	}
	_, err = o.serverTLS()
	return err
}

func (o Options) checkConnect() error {
	for each := range strings.SplitSeq(o.Connect, ",") {
		// The text may hold a secret, so no message repeats it before this check.
		if strings.Contains(each, "@") {
			return fmt.Errorf("--connect holds a user or token, which others can see in the process list; use %s or --creds", TokenVariable)
		}
		each = strings.TrimSpace(each)
		if !strings.Contains(each, "://") {
			each = "nats://" + each
		}
		u, err := url.Parse(each)
		if err != nil || u.Hostname() == "" || !slices.Contains([]string{"nats", "tls"}, u.Scheme) || u.Port() != "" && !isPort(u.Port()) {
			return fmt.Errorf("--connect cannot be %q; give nats://HOST:PORT or tls://HOST:PORT, or several with commas", each)
		}
		if !loopback(u.Hostname()) && o.Token+o.Credentials+o.Certificate == "" {
			return fmt.Errorf("%s is not on loopback, where fizz needs proof of who may join; set %s, or give --creds or --tls-cert",
				each, TokenVariable)
		}
	}
	return nil
}

// address is where to listen: on loopback, unless a host is named.
func (o Options) address() (host string, port int, err error) {
	text := o.Listen
	if !strings.Contains(text, ":") {
		text = ":" + text
	}
	host, number, err := net.SplitHostPort(text)
	if err != nil || !isPort(number) {
		return "", 0, fmt.Errorf("--listen cannot be %q; give HOST:PORT, or :PORT for loopback", o.Listen)
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	port, err = strconv.Atoi(number)
	return host, port, err
}

func isPort(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}

// loopback reports whether a host is a loopback address or "localhost". It does not look up other
// names, because a name may later resolve to another address.
func loopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}
