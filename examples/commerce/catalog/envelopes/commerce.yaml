# Commerce has an envelope of its own, which carries the version in `v`.
schema:
  type: object
  required: [type, tenant_id, source, payload]
  properties:
    id:
      description: Identifies the event. Filled in on publishing if it is left out.
      type: string
      format: uuid
    type:
      description: The event type, as pillar, entity and action.
      type: string
    tenant_id:
      description: The older partition key, kept for those who still read it.
      type: string
    org_id:
      description: The partition key for analytics. The same as `tenant_id` if it is left out.
      type: string
    causation_id:
      description: The request or event that led to this one.
      type: string
    contact_hints:
      description: Helps the CRM to find a contact. A bad hint must not lose the event, so anything passes.
    source:
      description: The pillar or service that published the event.
      type: string
    payload:
      description: The payload.
    created_at:
      description: When the event was made. Filled in on publishing if it is left out.
      type: string
      format: date-time
    v:
      description: The version. Each event type's range says which are supported.
      type: integer
    # Commerce rules these four out by name.
    data: false
    version: false
    trace_id: false
    attempt: false
pointers:
  type: /type
  payload: /payload
  version: /v
typePattern: '^[a-z_]+\.[a-z_]+\.[a-z_]+$'
defaults:
  /id: { generate: uuid }
  /created_at: { generate: now }
  /org_id: { copy: /tenant_id }
  /v: { value: 1 }
