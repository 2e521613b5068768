# Save as ~/.config/k9s/plugins/syncdeck.yaml. Shift-D then opens the selected app or set in syncdeck.
plugins:
  syncdeck:
    shortCut: Shift-D
    description: syncdeck
    scopes: [applications, applicationsets]
    command: syncdeck
    background: false
    args: [--context, $CONTEXT, open, $RESOURCE_NAME.$RESOURCE_GROUP, $NAMESPACE/$NAME]
