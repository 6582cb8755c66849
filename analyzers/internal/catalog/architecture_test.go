package catalog

import "testing"

func TestOldestTarget(t *testing.T) {
	for major, want := range map[int]int{10: 30, 11: 35, 12: 50, 13: 75} {
		got := OldestTarget(release(major, 0))
		if got.Number != want {
			t.Errorf("CUDA %d: got %v, want sm_%d", major, got, want)
		}
	}
}

func TestFirstWith(t *testing.T) {
	for _, c := range []struct {
		number       int
		suffix, want string
	}{
		{90, "", "11.8"}, {90, "a", "12.0"}, {100, "a", "12.8"}, {120, "f", "12.9"}, {110, "f", "13.0"},
		{88, "", "13.0"}, {90, "f", "none"}, {86, "a", "none"},
	} {
		a, _ := ArchitectureOf(c.number)
		got := "none"
		first, ok := a.FirstWith(c.suffix)
		if ok {
			got = first.String()
		}
		if got != c.want {
			t.Errorf("sm_%d%s: got %s, want %s", c.number, c.suffix, got, c.want)
		}
	}
}

func TestDriverFor(t *testing.T) {
	for _, c := range []struct{ major, minor, least, full int }{
		{10, 2, 440, 440}, {12, 4, 525, 550}, {13, 2, 580, 595}, {13, 9, 580, 0}, {99, 0, 0, 0},
	} {
		least, full := DriverFor(release(c.major, c.minor))
		if least != c.least || full != c.full {
			t.Errorf("CUDA %d.%d: got %d and %d, want %d and %d", c.major, c.minor, least, full, c.least, c.full)
		}
	}
}

func TestCapabilityOf(t *testing.T) {
	for text, want := range map[string]int{
		"GPU 0: NVIDIA GeForce RTX 3090 Ti": 86, "NVIDIA A100-SXM4-80GB": 80, "NVIDIA A10G": 86, "Tesla P100-PCIE": 60,
		"Tesla P4": 61, "road A100": 0,
	} {
		got, _ := CapabilityOf(text)
		if got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}
