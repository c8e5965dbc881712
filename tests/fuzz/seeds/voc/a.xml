<?xml version="1.0" encoding="UTF-8"?>
<annotation>
  <filename>a.jpg</filename>
  <size><width>1920</width><height>1080</height><depth>3</depth></size>
  <object>
    <name>piéton</name>
    <difficult>0</difficult>
    <bndbox><xmin>15.5</xmin><ymin>15</ymin><xmax>1235</xmax><ymax>335</ymax></bndbox>
  </object>
  <object>
    <name>traffic cone</name>
    <difficult>1</difficult>
    <bndbox><xmin>5</xmin><ymin>6</ymin><xmax>70</xmax><ymax>80</ymax></bndbox>
  </object>
</annotation>
