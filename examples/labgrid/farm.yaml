# A board in a farm. LG_PLACE names a place that you have acquired, with a serial port and a power port.
targets:
  main:
    resources:
      RemotePlace:
        name: !template $LG_PLACE
    drivers:
      SerialDriver: {}
      NetworkPowerDriver: {}
