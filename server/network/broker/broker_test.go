package broker

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"fizz/server/network/broker/brokertest"
)

// Check opens no socket, so these addresses are only text.
func TestCheck(t *testing.T) {
	for _, o := range []Options{
		{}, {Listen: ":4222"}, {Listen: "4222"}, {Listen: "[::1]:0"}, {Listen: "0.0.0.0:4222", Token: "t"},
		{Connect: "localhost:1, nats://127.0.0.2:2"}, {Connect: "tls://host.invalid", Credentials: "f"},
	} {
		require.NoError(t, o.Check(), "%+v", o)
	}
	for o, want := range map[Options]string{
		{Listen: "0.0.0.0:4222"}:                   TokenVariable,
		{Listen: "host.invalid:4222"}:              TokenVariable,
		{Connect: "localhost:1,host.invalid:4222"}: TokenVariable,
		{Connect: "nats://secret@localhost:1"}:     "process list",
		{Connect: "http://localhost:1"}:            "nats://HOST:PORT",
		{Listen: "localhost"}:                      "HOST:PORT",
		{Listen: ":70000"}:                         "HOST:PORT",
		{Listen: ":1", Connect: "localhost:1"}:     "only one",
		{Listen: ":1", Certificate: "c"}:           "--tls-key",
		{Listen: ":1", Certificate: "c", Key: "k"}: "PEM",
		{Listen: ":1", Credentials: "f"}:           "needs --connect",
		{Authority: "a"}:                           "no effect",
	} {
		err := o.Check()
		require.ErrorContains(t, err, want, "%+v", o)
		require.NotContains(t, err.Error(), "secret@")
	}
	host, _, err := Options{Listen: ":1"}.address()
	require.NoError(t, err)
	require.Equal(t, "127.0.0.1", host)
}

func open(t *testing.T, o Options) (*Conn, error) {
	c, err := Open(t.Context(), o, t.TempDir(), zap.NewNop())
	if err == nil {
		t.Cleanup(c.Close)
	}
	return c, err
}

func connected(t *testing.T, o Options) *Conn {
	t.Helper()
	c, err := open(t, o)
	require.NoError(t, err)
	require.NoError(t, c.Flush())
	return c
}

func refused(t *testing.T, o Options, why string) {
	t.Helper()
	c, err := open(t, o)
	if err == nil {
		require.False(t, c.IsConnected()) // TLS 1.3 may refuse by just hanging up
		return
	}
	require.ErrorContains(t, err, why)
	require.NotContains(t, err.Error(), "hunter")
}

func TestTokenAndBusyPort(t *testing.T) {
	address := brokertest.Address(t)
	connected(t, Options{Listen: address, Token: "hunter2"})
	connected(t, Options{Connect: address, Token: "hunter2"})
	refused(t, Options{Connect: address, Token: "hunter3"}, TokenVariable)
	refused(t, Options{Connect: address}, TokenVariable)
	refused(t, Options{Listen: address}, "address already in use")
}

func TestServerThatComesLaterMayRefuse(t *testing.T) {
	address := brokertest.Address(t)
	c, err := open(t, Options{Connect: address})
	require.NoError(t, err)
	connected(t, Options{Listen: address, Token: "hunter2"})
	brokertest.Await(t, "the refusal", func() bool { return c.Refused() != nil })
	require.ErrorContains(t, c.Refused(), TokenVariable)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func file(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "a file")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

// selfSigned returns a certificate for loopback, which is its own authority, and its key.
func selfSigned(t *testing.T) (certificate, key string) {
	private := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true,
	}
	der := must(x509.CreateCertificate(rand.Reader, template, template, private.Public(), private))
	return file(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})),
		file(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))}))
}

func TestTLS(t *testing.T) {
	server, serverKey := selfSigned(t)
	client, clientKey := selfSigned(t)
	embedded, debian := brokertest.Address(t), brokertest.Address(t)
	connected(t, Options{Listen: embedded, Certificate: server, Key: serverKey, Authority: client})
	brokertest.Start(t, debian, "--tlsverify", "--tlscert", server, "--tlskey", serverKey, "--tlscacert", client)
	for _, address := range []string{embedded, debian} {
		c := connected(t, Options{Connect: address, Authority: server, Certificate: client, Key: clientKey})
		require.True(t, must(c.TLSConnectionState()).HandshakeComplete)
		refused(t, Options{Connect: address, Authority: client, Certificate: client, Key: clientKey}, "certificate")
		refused(t, Options{Connect: address, Authority: server}, "--tls-cert")
	}
}

func TestCredentials(t *testing.T) {
	operator, account, user := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateUser())
	config := fmt.Sprintf("operator: %q\nresolver: MEMORY\nresolver_preload: {%s: %q}\n",
		must(jwt.NewOperatorClaims(must(operator.PublicKey())).Encode(operator)), must(account.PublicKey()),
		must(jwt.NewAccountClaims(must(account.PublicKey())).Encode(operator)))
	credentials := must(jwt.FormatUserConfig(must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account)), must(user.Seed())))
	address := brokertest.Address(t)
	brokertest.Start(t, address, "-c", file(t, []byte(config)))
	connected(t, Options{Connect: address, Credentials: file(t, credentials)})
	refused(t, Options{Connect: address}, "--creds")
	refused(t, Options{Connect: address, Credentials: "missing.creds"}, "missing.creds")
}
