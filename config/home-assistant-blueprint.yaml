blueprint:
  name: egret alert
  description: >-
    Sends a phone the picture when an armed egret camera sees someone. Needs the Home Assistant
    app on the phone.
  domain: automation
  homeassistant:
    min_version: 2024.11.0
  input:
    occupancy:
      name: Occupancy
      description: Of a camera, or of one of its zones.
      selector:
        entity:
          filter: {integration: mqtt, domain: binary_sensor, device_class: occupancy}
    armed:
      name: The camera's Armed switch
      selector:
        entity:
          filter: {integration: mqtt, domain: switch}
    snapshot:
      name: The camera's snapshot
      selector:
        entity:
          filter: {integration: mqtt, domain: image}
    notify:
      name: Notify action
      description: Such as notify.mobile_app_my_phone.
      selector:
        text:
    message:
      name: Message
      default: Someone is here
      selector:
        text:
    cooldown:
      name: Cooldown
      default: 30
      selector:
        number: {min: 0, max: 3600, unit_of_measurement: s}

# While the delay runs, a new trigger is dropped.
mode: single
max_exceeded: silent

variables:
  occupancy: !input occupancy
  snapshot: !input snapshot

triggers:
  - trigger: state
    entity_id: !input occupancy
    from: "off"
    to: "on"

conditions:
  - condition: state
    entity_id: !input armed
    state: "on"

actions:
  - action: !input notify
    data:
      title: "{{ device_attr(occupancy, 'name') }}"
      message: !input message
      data:
        image: "/api/image_proxy/{{ snapshot }}"
  - delay:
      seconds: !input cooldown
