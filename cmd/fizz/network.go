package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"fizz/server/campaign"
	"fizz/server/network/broker"
)

const networkCategory = "Network (other users and machines need a token, from " + broker.TokenVariable + "):"

func networkFlag(name, usage string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, Category: networkCategory}
}

func connectFlags() []cli.Flag {
	return []cli.Flag{
		networkFlag("connect", "use the NATS server at `URL`, such as nats://HOST:PORT"),
		networkFlag("creds", "log in with a NATS credentials `FILE`"),
		networkFlag("tls-ca", "trust the other side's certificate only if the authority in `FILE` signed it"),
		networkFlag("tls-cert", "use TLS, and show the certificate in `FILE`"),
		networkFlag("tls-key", "take the key of --tls-cert from `FILE`"),
	}
}

func networkFlags() []cli.Flag {
	return append(connectFlags(), networkFlag("listen", "embed a NATS server for workers and members at `HOST:PORT`; :PORT is loopback"))
}

func networkOptions(c *cli.Context) (campaign.Network, error) {
	o := broker.Options{
		Listen: c.String("listen"), Connect: c.String("connect"), Credentials: c.String("creds"),
		Certificate: c.String("tls-cert"), Key: c.String("tls-key"), Authority: c.String("tls-ca"),
		Token: strings.TrimSpace(os.Getenv(broker.TokenVariable)), // a file of secrets often ends in a newline
	}
	for _, name := range []string{"listen", "connect"} {
		if c.IsSet(name) && c.String(name) == "" {
			return campaign.Network{}, fmt.Errorf("--%s is empty; give it HOST:PORT", name)
		}
	}
	// The target would inherit the token from the environment, and is not trusted.
	return campaign.Network{Options: o}, cmp.Or(os.Unsetenv(broker.TokenVariable), o.Check())
}
