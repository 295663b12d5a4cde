package httpstub

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// newTLSConfig makes an authority, returned in PEM, and a certificate from it for the loopback address.
// The authority's key is then forgotten, so trusting it lets in this one server.
func newTLSConfig() (config *tls.Config, authorityPEM []byte, err error) {
	authority, err := issue(&x509.Certificate{
		// Clients look an authority up by name, and may be given several.
		Subject:  pkix.Name{CommonName: "starcheck authority " + rand.Text()},
		KeyUsage: x509.KeyUsageCertSign,
		IsCA:     true,
	}, nil)
	if err != nil {
		return nil, nil, err
	}
	own, err := issue(&x509.Certificate{
		Subject:     pkix.Name{CommonName: "starcheck server"},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{loopback()},
	}, authority)
	if err != nil {
		return nil, nil, err
	}
	config = &tls.Config{Certificates: []tls.Certificate{*own}, NextProtos: []string{"http/1.1"}}
	return config, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authority.Leaf.Raw}), nil
}

// issue makes a key and its certificate, which signs itself if issuer is nil.
func issue(template *x509.Certificate, issuer *tls.Certificate) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	now := time.Now()
	template.NotBefore, template.NotAfter = now.AddDate(0, 0, -1), now.AddDate(0, 0, 30)
	template.BasicConstraintsValid = true
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	if err != nil {
		return nil, err
	}
	leaf, err := x509.ParseCertificate(der)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
}
