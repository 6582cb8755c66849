package lazy

import (
	"strings"
	"testing"
)

var sound, broken = New(`sm_(\d+)`), New(`sm_(\d+`)

func TestCompiledAtFirstUse(t *testing.T) {
	m := sound.FindStringSubmatch("for sm_90")
	if len(m) != 2 || m[1] != "90" {
		t.Errorf("got %q", m)
	}
	err := Check()
	if err == nil || !strings.Contains(err.Error(), broken.pattern) || broken.compiled != nil {
		t.Errorf("Check gave %v", err)
	}
}
