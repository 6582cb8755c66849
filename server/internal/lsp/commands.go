package lsp

import (
	"context"
	"encoding/json"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// The commands. Their arguments are strings.
const (
	// commandCopyText (text) is run by the client, and copies to the clipboard.
	commandCopyText = "warplint.copyText"
	// commandSaveFile (uri) is run by the client, and saves an edit to a configuration file.
	commandSaveFile = "warplint.saveFile"
	// commandShowText (text) stands in for commandCopyText in other clients.
	commandShowText = "warplint.showText"
	// commandApplyAction (action as JSON) stands in for a code action, in a client that takes only commands.
	commandApplyAction = "warplint.applyAction"
	// commandCreateConfig (uri, text) makes a configuration file for a client
	// that cannot.
	commandCreateConfig = "warplint.createConfig"
	// commandConfigEdited (uri, text) follows an edit to a configuration file
	// that is not open, since the client may neither save nor synchronise it.
	commandConfigEdited = "warplint.configEdited"
	// commandReveal (uri, line) leads from a code lens to its log.
	commandReveal = "warplint.reveal"
	// commandScan checks the whole workspace, and commandForgetScan withdraws its findings.
	commandScan       = "warplint.scanWorkspace"
	commandForgetScan = "warplint.forgetScan"
	// commandAwaitScan answers once those findings are up to date.
	commandAwaitScan = "warplint.awaitScan"
	// commandDigest (uri) reports on a file or a folder of logs.
	commandDigest = "warplint.digest"
	// commandOpenProfile (uri) answers with a profile's view, and shows it on its source until commandCloseProfile
	// (uri).
	commandOpenProfile  = "warplint.openProfile"
	commandCloseProfile = "warplint.closeProfile"
	// commandDiffProfiles (before, after) answers with the view of their comparison.
	commandDiffProfiles = "warplint.diffProfiles"
	// commandShowProfile (uri) is run by a client that has opened a profile, and leads from a code lens to its screen.
	commandShowProfile = "warplint.showProfile"
)

// An invocation is what a client sent with a command.
type invocation struct {
	args []string
	// token is for progress. It may be nil.
	token protocol.ProgressToken
}

type commandHandler struct {
	args int
	run  func(context.Context, *invocation) (any, error)
}

// A commander hands each command to the part that runs it.
type commander struct {
	client *client
	// handlers holds the commands that the server runs. It never changes.
	handlers map[string]commandHandler
}

func newCommand(title, name string, args ...string) protocol.Command {
	command := protocol.Command{Title: title, Command: name}
	for _, arg := range args {
		command.Arguments = append(command.Arguments, marshal(arg))
	}
	return command
}

func (c *commander) executeCommand(ctx context.Context, params *protocol.ExecuteCommandParams) (any, error) {
	handler, ok := c.handlers[params.Command]
	call := &invocation{args: make([]string, len(params.Arguments)), token: params.WorkDoneToken}
	for i, raw := range params.Arguments {
		ok = ok && json.Unmarshal(raw, &call.args[i]) == nil
	}
	if !ok || len(call.args) != handler.args {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "unknown command %q, or wrong arguments", params.Command)
	}
	return handler.run(ctx, call)
}

func (c *commander) showText(_ context.Context, call *invocation) (any, error) {
	c.client.showMessage(protocol.MessageTypeInfo, call.args[0])
	return nil, nil
}

func requestFailed(format string, args ...any) error {
	return jsonrpc2.Errorf(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), format, args...)
}

// cancelled returns the error of a request that was cancelled, and otherwise nil.
func cancelled(ctx context.Context) error {
	if ctx.Err() != nil {
		return protocol.ErrRequestCancelled
	}
	return nil
}
