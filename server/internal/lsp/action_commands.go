package lsp

import (
	"context"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// codeActionProvider names the kinds of action only to a client that takes actions as literals.
func (c capabilities) codeActionProvider() protocol.CodeActionProvider {
	if !c.actionLiterals {
		return protocol.Boolean(true)
	}
	kinds := []protocol.CodeActionKind{protocol.CodeActionKindQuickFix, kindFixAll}
	return &protocol.CodeActionOptions{CodeActionKinds: kinds}
}

// asCommands returns actions for a client that takes no literals. One that cannot
// be asked to apply an edit either gets only the actions that need none.
func (c capabilities) asCommands(actions []*protocol.CodeAction) []protocol.Command {
	commands := []protocol.Command{}
	for _, action := range actions {
		switch {
		case action.Edit == nil:
			commands = append(commands, action.Command)
		case c.applyEdit:
			work := &protocol.CodeAction{Title: action.Title, Edit: action.Edit, Command: action.Command}
			commands = append(commands, newCommand(action.Title, commandApplyAction, string(marshal(work))))
		}
	}
	return commands
}

// applyAction does what a client does with a literal: the edit, and then the command.
func (c *commander) applyAction(ctx context.Context, call *invocation) (any, error) {
	var action protocol.CodeAction
	err := protocol.Unmarshal([]byte(call.args[0]), &action)
	if err != nil || action.Edit == nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "the argument is not a code action with an edit")
	}
	jsonrpc2.Async(ctx)
	var result protocol.ApplyWorkspaceEditResult
	params := &protocol.ApplyWorkspaceEditParams{Label: &action.Title, Edit: *action.Edit}
	answered := c.client.call(protocol.MethodWorkspaceApplyEdit, params, &result)
	switch {
	case !answered || !result.Applied:
		return nil, requestFailed("the editor did not apply the edit")
	case action.Command.Command == "":
		return nil, nil
	}
	next := &protocol.ExecuteCommandParams{Command: action.Command.Command, Arguments: action.Command.Arguments}
	return c.executeCommand(ctx, next)
}
