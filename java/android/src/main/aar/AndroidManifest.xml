<?xml version="1.0" encoding="UTF-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="dev.lichen.android">
  <uses-sdk android:minSdkVersion="${android.api}"/>

  <application>
    <!-- From Android 12, an app can load only those of the vendor's libraries that it declares. -->
    <uses-native-library android:name="libOpenCL.so" android:required="false"/>
    <uses-native-library android:name="libOpenCL-pixel.so" android:required="false"/>
    <uses-native-library android:name="libGLES_mali.so" android:required="false"/>
    <uses-native-library android:name="libPVROCL.so" android:required="false"/>
  </application>
</manifest>
