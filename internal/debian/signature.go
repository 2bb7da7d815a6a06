package debian

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp/armor"

	"github.com/sandrepro/sandrepro/internal/build"
	"github.com/sandrepro/sandrepro/report"
)

// checkSignature has gpgv check a clearsigned file. It returns the path of a copy
// that holds the signed text alone, so that nothing around it is ever believed.
func checkSignature(ctx context.Context, path string, keyrings []string, scratch string) (string, report.Signature, error) {
	folder, err := os.MkdirTemp(scratch, "gpgv")
	if err != nil {
		return "", report.Signature{}, err
	}
	signedText := filepath.Join(folder, filepath.Base(path))
	args := []string{"gpgv", "--homedir", folder, "--output", signedText, "--status-fd", "1"}
	for i, keyring := range keyrings {
		binary := filepath.Join(folder, fmt.Sprintf("keyring%d.gpg", i))
		if err := copyKeyring(keyring, binary); err != nil {
			return "", report.Signature{}, fmt.Errorf("cannot read the keyring: %w", err)
		}
		args = append(args, "--keyring", binary)
	}
	var status strings.Builder
	err = build.Watch{}.OnHost(ctx, "gpgv command", build.Program{Args: append(args, "--", path), Stdout: &status})
	if err != nil && build.Exited(err) == nil {
		return "", report.Signature{}, err
	}
	signature := judgeSignature(status.String(), err == nil)
	if signature.Status == report.SignatureGood {
		signature.Detail += ", on " + filepath.Base(path)
		return signedText, signature, nil
	}
	return "", signature, &report.Error{
		Cause: fmt.Sprintf("the signature of %s is not good: %s", filepath.Base(path), signature.Detail),
		Next:  "Get the file as it was signed, or a --keyring with its signer's current key.",
	}
}

// copyKeyring takes off any ASCII armor, which gpgv cannot read.
func copyKeyring(from, to string) error {
	keys, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if block, err := armor.Decode(bytes.NewReader(keys)); err == nil {
		if keys, err = io.ReadAll(block.Body); err != nil {
			return err
		}
	}
	return os.WriteFile(to, keys, 0o600)
}

// judgeSignature reads gpgv's status lines. Its exit status is not enough, since
// that is 0 for an expired or revoked key.
func judgeSignature(status string, succeeded bool) report.Signature {
	faults := map[string]string{
		"BADSIG":    "the text was changed after it was signed",
		"NO_PUBKEY": "its key is not in the keyring",
		"EXPSIG":    "it has expired",
		"EXPKEYSIG": "its key has expired",
		"REVKEYSIG": "its key was revoked",
	}
	signature := report.Signature{Status: report.SignatureBad, Detail: "it is missing or cannot be read"}
	for line := range strings.Lines(status) {
		keyword, details, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, "[GNUPG:]")), " ")
		key, signer, _ := strings.Cut(details, " ")
		if fault, ok := faults[keyword]; ok {
			return report.Signature{Status: report.SignatureBad, Detail: fault + " (key " + key + ")"}
		}
		if keyword == "GOODSIG" && succeeded {
			signature = report.Signature{Status: report.SignatureGood, Detail: signer + ", key " + key}
		}
	}
	return signature
}
