package lsp_test

import (
	"strings"
	"testing"
)

// The protocol's severities.
const (
	severityError = iota + 1
	severityWarning
	severityInfo
	severityHint
)

func rate(severity string) object { return object{"rules": object{"removed-api": severity}} }

func (e *editor) wantSeverity(uri string, want int) {
	e.t.Helper()
	d := e.wantCodes(uri, "removed-api")[0]
	if d.Severity != want {
		e.t.Errorf("%s: severity = %d, want %d", uri, d.Severity, want)
	}
}

func (e *editor) push(settings any) {
	e.notify("workspace/didChangeConfiguration", object{"settings": object{"warplint": settings}})
}

// answerPull answers the next request for settings, by scope.
func (e *editor) answerPull(byScope map[string]object) {
	request := e.expect("workspace/configuration", `"section":"warplint"`)
	var answers []object
	for _, item := range decode[struct{ Items []struct{ ScopeURI string } }](e.t, request.Params).Items {
		answers = append(answers, byScope[item.ScopeURI])
	}
	e.reply(request, answers)
}

// wantNext waits for the next publication, for a change that takes effect in the background.
func (e *editor) wantNext(uri string, severity int) {
	e.t.Helper()
	d := e.published(uri).Diagnostics
	if len(d) != 1 || d[0].Severity != severity {
		e.t.Errorf("%s: diagnostics = %+v, want one of severity %d", uri, d, severity)
	}
}

func TestPushedSettings(t *testing.T) {
	t.Parallel()
	e := newEditor(launch(t), bare, object{"rules": object{"portability": "hint"}, "trace": object{"server": "off"}})
	uri := e.open("a.cu", removedCall)
	e.wantSeverity(uri, severityHint)
	e.push(rate("info"))
	e.wantSeverity(uri, severityInfo)
	e.push(object{"enable": false})
	e.wantCodes(uri)

	e.push(object{"platform": "windwos", "logLevel": "debug"})
	e.expect("window/showMessage", `did you mean \"windows\"?`)
	e.wantSeverity(uri, severityHint)
	e.expect("stderr", "analysed")
}

func TestSettingsArePulledForEachFolder(t *testing.T) {
	t.Parallel()
	e := newEditor(launch(t), pulling, nil, "one", "two")
	e.expect("client/registerCapability", "workspace/didChangeConfiguration")
	one, two, inner := e.open("one/a.cu", removedCall), e.open("two/a.cu", removedCall), e.open("two/inner/a.cu",
		removedCall)
	outside, untitled := e.open("a.cu", removedCall), e.open("untitled:1",
		"#include <cuda_runtime.h>\n__global__ void k() {}\n"+removedCall)
	for uri := range e.texts {
		e.settled(uri)
	}

	settings := map[string]object{
		"": rate("warning"), e.uri("one"): rate("info"), e.uri("two"): rate("hint"), e.uri("two/inner"): rate("error"),
	}
	e.answerPull(settings)
	for uri, severity := range map[string]int{
		one: severityInfo, two: severityHint, inner: severityHint, outside: severityWarning, untitled: severityInfo,
	} {
		e.wantNext(uri, severity)
	}

	e.notify("workspace/didChangeWorkspaceFolders",
		object{"event": object{"added": e.folders("two/inner"), "removed": e.folders("one")}})
	e.wantSeverity(one, severityWarning)
	e.settled(inner)
	e.answerPull(settings)
	e.wantNext(inner, severityError)

	// Of two requests, only the later one's answer counts.
	e.notify("workspace/didChangeConfiguration", object{"settings": nil})
	older := e.expect("workspace/configuration", "")
	e.notify("workspace/didChangeConfiguration", object{"settings": nil})
	e.reply(older, []object{rate("off"), rate("off"), rate("off")})
	settings[e.uri("two")] = rate("info")
	e.answerPull(settings)
	e.wantNext(two, severityInfo)
}

func TestConfigWinsOverSettings(t *testing.T) {
	t.Parallel()
	e := newEditor(launch(t), rich, rate("hint"))
	uri, untitled := e.open("src/a.cu", removedCall), e.open("untitled:1", failedProfile)
	e.wantSeverity(uri, severityHint)
	e.wantCodes(untitled, profileRule)

	e.save(".warplint.toml", "[rules]\nportability = 'info'\nlog = 'off'\n")
	e.announce(".warplint.toml", created)
	e.wantSeverity(uri, severityInfo)
	e.wantCodes(untitled)
}

func TestConfigProblemsShowOnTheConfig(t *testing.T) {
	const faulty = "[rules]\nremoved-api = 'info'\nlog = 'of'\n"
	e := start(t, rich)
	config := e.uri(".warplint.toml")
	wantProblems := func(n int) {
		t.Helper()
		d := e.published(config).Diagnostics
		if len(d) != n || n > 0 &&
			(d[0].Range != span{position{2, 6}, position{2, 10}} || !strings.Contains(d[0].Message, `"off"`)) {
			t.Fatalf("diagnostics = %+v, want %d", d, n)
		}
	}

	e.save(".warplint.toml", faulty)
	uri := e.open("a.cu", removedCall)
	e.wantSeverity(uri, severityInfo)
	wantProblems(1)
	e.save(".warplint.toml", "")
	e.announce(".warplint.toml", changed)
	wantProblems(0)

	e.open(".warplint.toml", faulty)
	wantProblems(1)
	e.wantSeverity(uri, severityInfo)
	e.close(config)
	wantProblems(0)

	e.save(".warplint.toml", faulty)
	e.announce(".warplint.toml", changed)
	wantProblems(1)
	e.close(uri)
	wantProblems(0)
}
