package dox

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestSentenceFollowsItsRules(t *testing.T) {
	for name, want := range map[string]string{
		"Test":                        "",
		"TestMakesAPlan":              "Makes a plan",
		"TestServeHTTP_SetsCORS":      "ServeHTTP sets CORS",
		"Test_Cache_EvictsOldest":     "Cache evicts oldest",
		"TestParse_/EmptyInput":       "Parse empty input",
		"TestOuterCall/Inner_Case":    "Outer call inner case",
		"TestHTMLEscape":              "HTML escape",
		"TestListsURLsAndAPIsInOrder": "Lists URLs and APIs in order",
		"TestJSONIsValid":             "JSON is valid",
		"TestRootCAs":                 "Root CAs",
		"TestIPv6Listener":            "IPv6 listener",
		"TestOAuth2Token":             "OAuth2 token",
		"TestMinMaxNaNs":              "Min max NaNs",
		"TestIsOK":                    "Is OK",
		"TestLoadInt32":               "Load int 32",
		"TestOver65kFiles":            "Over 65k files",
		"TestAES256SHA384Works":       "AES256SHA384 works",
		"TestWait/1h30m_on_x86":       "Wait 1h30m on x86",
		"TestMask/0xFF":               "Mask 0xFF",
		"TestShow/ab12cd34":           "Show ab12cd34",
		"TestLoad/myFile.v2.yaml":     "Load myFile.v2.yaml",
		"TestGet/Non-ASCII,_n=-1.5":   "Get non-ASCII, n=-1.5",
		"TestGrößeÄndertSich":         "Größe ändert sich",
		"TestCafe\u0301Opens":         "Cafe\u0301 opens",
		"FuzzParse/seed#1":            "[fuzz] Parse seed#1",
		"ExampleReader_Read":          "[example] Reader read",
		"BenchmarkBigSort":            "[benchmark] Big sort",
	} {
		if got := Sentence(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestSentenceChangesOnlyCaseAndSeparators(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("AINOaxsv0019_/.-éÉ語")
	bare := strings.NewReplacer("_", "", "/", "", " ", "")
	for range 50_000 {
		name := make([]rune, random.IntN(9))
		for i := range name {
			name[i] = alphabet[random.IntN(len(alphabet))]
		}
		if got := Sentence("Test" + string(name)); !strings.EqualFold(bare.Replace(got), bare.Replace(string(name))) {
			t.Fatalf("%q became %q", string(name), got)
		}
	}
}
